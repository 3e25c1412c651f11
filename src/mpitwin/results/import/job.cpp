#include "mpitwin/results/import/job.hpp"

#include <algorithm>
#include <array>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/import/sheet.hpp"

namespace mpitwin::importers {
namespace {

using CommandWords = std::vector<std::string_view>;

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, word) > 0;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool names_launcher(std::string_view word) {
  word = base_name(word);
  return is_any_of(word.substr(0, word.find('.')),
                   {"mpirun", "mpiexec", "mpirun_rsh", "orterun", "prterun", "srun", "aprun"});
}

bool names_benchmark(std::string_view word) {
  word = base_name(word);
  return word.find_first_of(".=") == word.npos &&
         (word.starts_with("osu_") || word.starts_with("IMB-") || word.ends_with("_perf") ||
          word.ends_with("_perf_mpi"));
}

/// As "-n 4", "-n4" or "--ntasks=4".
std::optional<int> option_count(const CommandWords& words,
                                std::initializer_list<std::string_view> names) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view name : names) {
      if (!words[i].starts_with(name)) continue;
      std::string_view value = words[i].substr(name.size());
      if (value.empty() && i + 1 < words.size()) value = words[i + 1];
      if (value.starts_with('=')) value.remove_prefix(1);
      if (value.ends_with(":node")) value.remove_suffix(5);
      if (const auto count = parse_count(value, limits::ranks)) return count;
    }
  }
  return std::nullopt;
}

/// `words` go from the launcher to just before its program.
Job launched_by(const CommandWords& words) {
  // -N counts hosts for srun, and the ranks of a host for the others.
  const bool is_slurm = base_name(words.front()) == "srun";
  Job job{.ranks = option_count(words, {"-np", "--np", "-n", "--n", "--ntasks"})};
  if (is_slurm) job.hosts = option_count(words, {"-N", "--nodes"});
  auto sharing = option_count(words, {"--ntasks-per-node", "--tasks-per-node", "-ppn", "--ppn",
                                      "-npernode", "--npernode", "ppr:", "--map-by=ppr:"});
  if (!sharing && !is_slurm) sharing = option_count(words, {"-N"});
  if (!sharing) return job;
  if (job.ranks && !job.hosts) job.hosts = (*job.ranks + *sharing - 1) / *sharing;
  if (!job.ranks && job.hosts && *job.hosts <= limits::ranks / *sharing)
    job.ranks = *job.hosts * *sharing;
  return job;
}

std::optional<Job> command_in(std::string_view text) {
  const CommandWords words = words_of(text);
  const auto launcher = std::ranges::find_if(words, names_launcher);
  const bool is_launched = launcher != words.end();
  const auto program =
      std::find_if(is_launched ? launcher : words.begin(), words.end(), names_benchmark);
  if (program == words.end()) return std::nullopt;
  const auto is_prompt = [](std::string_view word) {
    return word[0] == '+' || word.ends_with('$');
  };
  if (!is_launched && !std::all_of(words.begin(), program, is_prompt)) return std::nullopt;
  Job job = is_launched ? launched_by({launcher, program}) : Job{};
  job.program = keywords_of(base_name(*program));
  return job;
}

}  // namespace

void JobScript::read(std::string_view text, const std::string& keywords) {
  if (const auto command = command_in(text)) {
    commands_.insert(*command);
  } else if (text.find("#processes") == text.npos && !mentions(keywords, "numa") &&
             std::ranges::none_of(words_of(text), names_launcher)) {
    read_sizes(keywords);
  }
}

/// "Nodes = 4", "np=64", "64 ranks" or "Running on 4 nodes with 64 ranks".
void JobScript::read_sizes(const std::string& keywords) {
  const auto words = words_of(keywords);
  const bool is_sentence = keywords.starts_with(" running ") && words.size() <= 10;
  if (words.size() < 2 || (words.size() > 4 && !is_sentence)) return;
  const bool counts_lead =
      parse_integer(words.front()) || (is_sentence && !parse_integer(words.back()));
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view name = words[counts_lead ? i + 1 : i];
    const auto count = parse_count(words[counts_lead ? i : i + 1], limits::ranks);
    if (!count) continue;
    if (is_any_of(name, {"processes", "ranks", "ntasks", "nprocs", "np"})) announced_.ranks = count;
    if (is_any_of(name, {"nodes", "nnodes"})) announced_.hosts = count;
  }
}

Job JobScript::start_run(const std::string& title) {
  if (!commands_.empty() || title != title_)
    command_ = commands_.size() == 1 ? *commands_.begin() : Job{};
  commands_.clear();
  title_ = title;
  Job job = command_;
  // A command of another size has a part of the job's hosts, and does not say which.
  if (!job.hosts && (!job.ranks || job.ranks == announced_.ranks.value_or(*job.ranks)))
    job.hosts = announced_.hosts;
  if (!job.ranks) job.ranks = announced_.ranks;
  if (job.ranks && job.hosts) job.hosts = std::min(*job.hosts, *job.ranks);
  return job;
}

}  // namespace mpitwin::importers
