#include "mpitwin/studies/tune/takeover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "mpitwin/backends/process/process.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/this_process.hpp"
#include "mpitwin/twin/collective_rules.hpp"

namespace mpitwin::tune {
namespace {

constexpr std::string_view open_mpi_prefix = "OMPI_MCA_";

/// 0 if the text has none.
int major_version(std::string_view text) {
  const std::size_t digit = text.find_first_of("0123456789");
  return digit == std::string_view::npos ? 0 : text[digit] - '0';
}

/// Its lines are mca:coll:han:param:coll_han_priority:value:35.
Parameters parameters_of_ompi_info(const std::string& library, const launch::Options& options) {
  const auto launcher = words_of(options.launcher);
  const std::filesystem::path beside(launcher.empty() ? "" : launcher.front());
  const auto program = process::find_on_path(beside.parent_path() / "ompi_info");
  if (!program) return {};
  const auto answer = [&program](std::vector<std::string> words) {
    words.insert(words.begin(), *program);
    return process::capture({words}, 30).output;
  };
  if (major_version(library) > 0 && major_version(answer({"--version"})) != major_version(library))
    return {};
  Parameters found;
  const std::string listing = answer({"--parsable", "--param", "coll", "all", "--level", "9"});
  for (const std::string_view line : lines_of(listing)) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() == 7 && fields[3] == "param" && fields[5] == "value")
      found.emplace(fields[4], fields[6]);
  }
  return found;
}

/// Open MPI's components for collectives, as its parameters set them up.
class Components {
 public:
  explicit Components(const Parameters& parameters) : parameters_(parameters) {}

  bool is_allowed(const std::string& name) const {
    const auto found = parameters_.find("coll");
    if (found == parameters_.end() || found->second.empty()) return true;
    const bool excludes = found->second.starts_with('^');
    const std::string_view names = std::string_view(found->second).substr(excludes ? 1 : 0);
    return (std::ranges::count(split(names, ','), name) > 0) != excludes;
  }

  /// Whether anything shows that it is installed.
  bool is_there(const std::string& name) const {
    const std::string prefix = fmt::format("coll_{}_", name);
    const auto next = parameters_.lower_bound(prefix);
    return next != parameters_.end() && next->first.starts_with(prefix);
  }

  bool outranks_tuned(const std::string& name, double usual_priority,
                      bool usually_on = true) const {
    return is_allowed(name) && number(name, "enable", usually_on ? 1 : 0) != 0 &&
           number(name, "priority", usual_priority) > number("tuned", "priority", 30);
  }

 private:
  double number(const std::string& name, std::string_view key, double otherwise) const {
    const auto found = parameters_.find(fmt::format("coll_{}_{}", name, key));
    if (found == parameters_.end()) return otherwise;
    if (found->second == "true" || found->second == "false") return found->second == "true" ? 1 : 0;
    return parse_number(found->second).value_or(otherwise);
  }

  const Parameters& parameters_;
};

std::vector<std::string> rival_components(const std::string& library, const Components& components,
                                          Shapes shapes) {
  std::vector<std::string> found;
  if (!components.is_allowed("tuned"))
    found.emplace_back("the parameter coll leaves out the component tuned, which reads the rules");
  const auto takes = [&found](std::string_view when, std::string_view name,
                              std::string_view calls) {
    found.push_back(
        fmt::format("{0}the component {1} takes {2} before tuned does, so rules for those do "
                    "nothing. The gains "
                    "hold with OMPI_MCA_coll=^{1}; compare the two before switching it off",
                    when, name, calls));
  };
  // With one host, or one rank a host, han steps aside.
  const char* const of_han = "barrier, broadcast, reduce, allreduce, allgather, gather and scatter";
  if (shapes.has_full_hosts &&
      components.outranks_tuned("han", major_version(library) >= 5 ? 35 : 0)) {
    takes("with several ranks a host, ", "han", of_han);
  } else if (shapes.has_full_hosts && major_version(library) < 5 && components.is_allowed("han")) {
    takes("in Open MPI 5, though not in 4.1, ", "han", of_han);
  }
  if (components.is_there("hcoll") && components.outranks_tuned("hcoll", 90))
    takes("", "hcoll", "most collectives");
  if (components.outranks_tuned("ucc", 10, false)) takes("", "ucc", "most collectives");
  if (components.outranks_tuned("adapt", 0)) takes("", "adapt", "broadcast and reduce");
  if (shapes.has_one_host && components.outranks_tuned("sm", 0))
    takes("within one host, ", "sm", "barrier, broadcast, reduce and allreduce");
  return found;
}

}  // namespace

Parameters parameters_here(const std::string& library, const launch::Options& options) {
  Parameters all =
      twin::is_mpich_itself(library) ? Parameters() : parameters_of_ompi_info(library, options);
  for (const auto& [name, value] : mpi_tuning_variables())
    all[name.starts_with(open_mpi_prefix) ? name.substr(open_mpi_prefix.size()) : name] = value;
  return all;
}

std::vector<std::string> takeovers(const std::string& library, const Parameters& parameters,
                                   Shapes shapes) {
  const bool is_mpich = twin::is_mpich_itself(library);
  std::vector<std::string> found;
  if (!is_mpich) found = rival_components(library, Components(parameters), shapes);
  if (is_mpich && shapes.has_one_host) {
    found.emplace_back(
        "within one host, MPICH's device takes barrier, broadcast, reduce and allreduce without "
        "asking the selection file, so they get no rules");
  }
  for (const auto& [name, value] : parameters) {
    const bool forces = is_mpich
                            ? name.starts_with("MPIR_CVAR_") && name.ends_with("_INTRA_ALGORITHM")
                            : name.starts_with("coll_tuned_") && name.ends_with("_algorithm");
    if (forces && value != "0" && value != "ignore" && value != "auto")
      found.push_back(fmt::format("{} is set, and competes with the rules; unset it", name));
  }
  return found;
}

}  // namespace mpitwin::tune
