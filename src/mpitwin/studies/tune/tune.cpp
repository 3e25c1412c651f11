#include "mpitwin/studies/tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/backends/launch/job.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/results/tuning_rows.hpp"
#include "mpitwin/studies/tune/application.hpp"
#include "mpitwin/studies/tune/choice.hpp"
#include "mpitwin/studies/tune/mpich_defaults.hpp"
#include "mpitwin/studies/tune/rules_file.hpp"
#include "mpitwin/studies/tune/search.hpp"
#include "mpitwin/studies/tune/takeover.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::tune {
namespace {

void warn(results::Result& findings, std::string text) {
  findings.add_note({results::Note::Kind::warning, results::tuning_kernel, std::move(text)});
}

/// "openmpi", "Open MPI 5" or "mpich-4.2" as a version text.
std::string library_called(const std::string& name) {
  const std::size_t digit = std::min(name.find_first_of("0123456789"), name.size());
  std::string letters = lower_case(name.substr(0, digit));
  std::erase_if(letters, [](char c) { return c == ' ' || c == '-' || c == '_'; });
  const std::string version = name.substr(digit);
  const bool is_mpich = letters == "mpich";
  const bool is_known = version.empty() || version[0] == '4' || (version[0] == '5' && !is_mpich);
  if ((!is_mpich && letters != "openmpi" && letters != "ompi") || !is_known ||
      version.find_first_not_of("0123456789.") != std::string::npos ||
      (!is_mpich && version.starts_with("4.0"))) {
    throw InputError(fmt::format(
        "--library '{}' is not one whose rules are known: there are openmpi (4.1 and 5) and mpich "
        "(4), with or without a version, such as mpich-4.2",
        name));
  }
  // MPICH's minor releases differ.
  const bool is_telling = !version.empty() && (!is_mpich || version.size() > 2);
  return std::string(is_mpich ? twin::mpich : twin::open_mpi) + (is_telling ? " " + version : "");
}

/// Makes `twin` one of the library that the rules are for.
void settle_library(twin::Twin& twin, const std::string& named, results::Result& findings) {
  std::string wanted(twin::is_mpich_itself(twin.library) ? twin::mpich : twin::open_mpi);
  if (!named.empty()) wanted = library_called(named);
  const bool is_same = twin.library.starts_with(twin::library_family(wanted));
  if (!is_same && !twin.library.empty()) {
    warn(findings,
         fmt::format("the twin was measured with {}; the rules are for {}, which is taken "
                     "to send messages alike",
                     twin.library, wanted));
    twin.collectives.clear();
    twin.algorithms.clear();
  }
  if (!is_same || wanted != twin::library_family(wanted)) twin.library = wanted;
  twin.departures.clear();
}

std::vector<results::TunedTimeRow> time_rows(const std::vector<Cell>& cells) {
  std::vector<results::TunedTimeRow> rows;
  for (const Cell& cell : cells) {
    const auto add = [&](const Candidate& candidate, bool is_default, bool is_chosen) {
      rows.push_back({std::string(name_of(cell.collective)), cell.ranks, cell.bytes,
                      twin::word_for(candidate.choice), is_default, is_chosen, candidate.is_safe,
                      candidate.predicted, candidate.measured.value_or(Timing{}).median,
                      is_chosen ? cell.gain : 0, is_chosen ? cell.needed_gain : 0});
    };
    add(cell.usual, true, !cell.chosen);
    for (const Candidate& other : cell.others) add(other, false, other.choice == cell.chosen);
  }
  return rows;
}

results::TunedRuleRow rule_row(const Rule& rule, bool is_confirmed) {
  std::vector<std::string> defaults;
  for (const Cell& cell : rule.cells) {
    const std::string name = twin::word_for(cell.usual.choice);
    if (std::ranges::count(defaults, name) == 0) defaults.push_back(name);
  }
  const auto [least, most] = std::ranges::minmax(transformed(rule.cells, &Cell::gain));
  const twin::Departure& departure = rule.departure;
  return {std::string(name_of(departure.collective)),
          departure.ranks,
          departure.first,
          departure.last,
          twin::word_for(departure.choice),
          join(defaults, ", "),
          least,
          most,
          is_confirmed ? "confirmed" : "predicted"};
}

/// What a promise of the site's would add.
void note_withheld_gains(const std::vector<Cell>& cells, results::Result& findings) {
  std::map<bool, std::pair<double, const Cell*>> best;
  for (const Cell& cell : cells) {
    if (cell.others.empty() || cell.others.front().is_safe) continue;
    const Candidate* const chosen = cell.chosen ? cell.find(*cell.chosen) : &cell.usual;
    const double gain = chosen->predicted / cell.others.front().predicted;
    auto& kept = best[cell.collective >= twin::Collective::gather];
    if (gain > std::max({kept.first, cell.needed_gain, 1.2})) kept = {gain, &cell};
  }
  for (const auto& [is_rooted, kept] : best) {
    if (kept.second == nullptr) continue;
    findings.add_note(
        {.kernel = results::tuning_kernel,
         .text = fmt::format(
             "If {}, --set {}=true allows a further predicted gain of up to {:.2f} "
             "times ({}, {}, {} ranks).",
             is_rooted ? "all ranks of every gather and scatter pass a true send count and type"
                       : "every program's operations commute",
             is_rooted ? "send_counts" : "commutative", kept.first,
             name_of(kept.second->collective), format_bytes(kept.second->bytes),
             kept.second->ranks)});
  }
}

void warn_of_limits(const Tuning& tuning, results::Result& findings) {
  if (twin::is_mpich_itself(tuning.library)) {
    if (names_mpich_version(tuning.library)) return;
    return warn(findings,
                "MPICH 4.0 and 4.1 name their barrier differently, so this file runs it as a "
                "non-blocking one; --library mpich-4.0 or mpich-4.2 keeps the release's own");
  }
  const auto cuts_broadcast = [](const twin::Departure& rule) {
    const twin::Algorithm algorithm = rule.choice.algorithm;
    return rule.collective == twin::Collective::broadcast &&
           (rule.choice.segment > 0 || algorithm == twin::Algorithm::split_binary ||
            algorithm == twin::Algorithm::scatter_doubling ||
            algorithm == twin::Algorithm::scatter_ring);
  };
  if (std::ranges::none_of(tuning.rules, cuts_broadcast)) return;
  warn(
      findings,
      "Open MPI cuts a broadcast by elements, so under these rules its ranks must use datatypes of "
      "one size; leave broadcast out of 'patterns' for a program that mixes them");
}

}  // namespace

Tuning run(const Request& request, const std::string& library, const Cluster& cluster) {
  const bool confirms = cluster.options.backend != launch::Backend::sim;
  std::map<int, launch::Job> jobs;
  for (const auto& [call, sizes] : request.calls) {
    if (jobs.contains(call.first)) continue;
    scenario::Scenario sized = request.job;
    sized.ranks = call.first;
    jobs[call.first] = launch::plan_job(sized, {.platform_edits = cluster.options.platform_edits});
    if (confirms) require_room(cluster, request, call.first);
  }

  Tuning tuning{.findings = {.provenance = {.backend = name_of(cluster.options.backend),
                                            .mpitwin_version = std::string(version())}}};
  results::Result& findings = tuning.findings;
  const topology::Topology platform = jobs.begin()->second.platform.value_or(topology::Topology());
  twin::Twin twin = twin::read_terms(platform, request.job.platform);
  settle_library(twin, library, findings);
  if (twin.levels.empty())
    warn(findings, "the platform is no twin, so a message costs only what its links do");

  std::vector<Cell> cells;
  std::map<int, int> nodes;
  Shapes shapes;
  for (const auto& [ranks, job] : jobs) {
    const Site site{twin, platform, job.hosts};
    std::ranges::move(search(site, request, cluster.options), std::back_inserter(cells));
    const int hosts = nodes[ranks] = count_of(std::set(job.hosts.begin(), job.hosts.end()));
    shapes.has_one_host |= hosts == 1;
    shapes.has_full_hosts |= hosts > 1 && hosts < ranks;
    if (const auto assumed = assumptions_of(site); !assumed.empty())
      warn(findings, "the predictions rest on what nothing measured: " + join(assumed, ", "));
  }
  choose_by_prediction(cells);
  findings.provenance.mpi_library = twin.library;
  if (confirms) confirm(cells, cluster, request, twin.library, findings);
  tuning.library = findings.provenance.mpi_library;

  const std::vector<Rule> rules = rules_of(cells);
  tuning.rules = transformed(rules, &Rule::departure);
  tuning.file = twin::is_mpich_itself(tuning.library)
                    ? mpich_selection_file(tuning.rules, tuning.library, nodes)
                    : open_mpi_rules_file(tuning.rules);
  findings.tables = {results::table_of(time_rows(cells)),
                     results::table_of(transformed(
                         rules, [&](const Rule& rule) { return rule_row(rule, confirms); }))};
  if (request.trace) findings.add_note(predicted_gain(request, twin, platform, tuning.rules));
  if (request.trace && jobs.begin()->first < request.trace->ranks())
    warn(findings, "a communicator of some of the ranks was studied as if it had the first ones");
  note_withheld_gains(cells, findings);
  warn_of_limits(tuning, findings);
  for (std::string& text :
       takeovers(tuning.library, parameters_here(tuning.library, cluster.options), shapes))
    warn(findings, std::move(text));
  return tuning;
}

}  // namespace mpitwin::tune
