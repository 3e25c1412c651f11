#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mpitwin/analysis/compare/summary.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/report/sections/conclusions.hpp"
#include "mpitwin/report/sections/sections.hpp"

namespace mpitwin::report {
namespace {

constexpr std::size_t most_hosts_named = 32;

std::string kind_of_run(const std::string& backend) {
  if (backend == "import") return "imported from another tool";
  if (backend == "sim") return "simulated";
  return backend == "emu" ? "real MPI on an emulated cluster" : "real MPI";
}

std::string hosts_text(const std::vector<std::string>& hosts_of_ranks) {
  std::set<std::string> seen;
  std::vector<std::string> named;
  for (const std::string& host : hosts_of_ranks) {
    if (seen.insert(host).second && named.size() < most_hosts_named) named.push_back(host);
  }
  if (seen.empty()) return {};
  return fmt::format("{} ranks on {}: {}{}", hosts_of_ranks.size(), seen.size(), join(named, " "),
                     seen.size() > named.size() ? " …" : "");
}

Listing provenance_listing(const std::string& name, const results::Provenance& provenance) {
  Listing listing{name,
                  {{"", ""},
                   {"kind", kind_of_run(provenance.backend)},
                   {"started", provenance.started},
                   {"command", join(provenance.command, " ")},
                   {"MPI library", provenance.mpi_library},
                   {"mpitwin", provenance.mpitwin_version},
                   {"hosts", hosts_text(provenance.hosts)}},
                  true};
  std::erase_if(listing.rows, [](const Row& row) { return !row[0].empty() && row[1].empty(); });
  for (const auto& [setting, value] : provenance.settings) listing.rows.push_back({setting, value});
  return listing;
}

/// What a source could not measure is no news; what a result that is shown could not, is.
void add_result_provenance(Page& page, Section& section, const NamedResult& named, bool is_shown) {
  const auto& [name, result] = named;
  section.listings.push_back(provenance_listing(name, result.provenance));
  if (!result.scenario.empty()) {
    Listing scenario{name + ": the scenario", {{""}}, true};
    for (const std::string_view line : lines_of(result.scenario)) {
      if (!line.empty()) scenario.rows.push_back({std::string(line)});
    }
    section.listings.push_back(std::move(scenario));
  }
  Listing notes{name + ": notes", {{"kernel", "note"}}};
  for (const results::Note& note : result.notes) notes.rows.push_back({note.kernel, note.text});
  conclude_chosen_notes(page, result, name, [is_shown](const results::Note& note) {
    return note.kind == results::Note::Kind::warning ||
           (is_shown && note.kind == results::Note::Kind::not_applicable);
  });
  if (!result.notes.empty()) section.listings.push_back(std::move(notes));
}

}  // namespace

void add_provenance(Page& page, const Contents& contents, const std::vector<NamedResult>& sources) {
  Section section{"Provenance", {fmt::format("Written by mpitwin {}.", version())}};
  std::vector<std::string> origins;
  for (const auto* runs : {&contents.results, &sources}) {
    for (const NamedResult& named : *runs) {
      add_result_provenance(page, section, named, runs == &contents.results);
      origins.push_back(
          fmt::format("{} is {}", named.name, kind_of_run(named.result.provenance.backend)));
    }
  }
  if (contents.comparison) {
    const compare::SideNames sides = compare::side_names(*contents.comparison);
    section.listings.push_back(provenance_listing(sides.measured, contents.comparison->measured));
    section.listings.push_back(provenance_listing(sides.simulated, contents.comparison->simulated));
    origins = {fmt::format("The {} side is {}", sides.measured,
                           kind_of_run(contents.comparison->measured.backend))};
  }
  if (!origins.empty()) page.conclude(join(origins, "; ") + '.');
  page.sections.push_back(std::move(section));
}

}  // namespace mpitwin::report
