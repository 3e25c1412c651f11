#include "mpitwin/topology/read.hpp"

#include <filesystem>
#include <utility>

#include "mpitwin/base/decorations.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"

namespace mpitwin::topology {
namespace {

/// The formats that a command prints, perhaps within a job.
Topology read_listing(std::string_view text, Findings& findings) {
  if (looks_like_slurm_yaml(text)) return read_slurm_yaml(text, findings);
  if (looks_like_slurm(text)) return read_slurm(text, findings);
  if (looks_like_ibnetdiscover(text)) return read_ibnetdiscover(text, findings);
  if (looks_like_ib_ports(text)) return read_ib_ports(text, findings);
  if (looks_like_iblinkinfo(text)) return read_iblinkinfo(text, findings);
  return read_host_file(text, findings);
}

std::optional<Topology> read_any_format(std::string_view text, Findings& findings) {
  try {
    if (trim(text).starts_with('{'))
      findings.stop(0, "this is JSON, such as a result, and not a topology");
    if (looks_like_dot(text)) return read_dot(text, findings);
    if (trim(text).starts_with('<') || text.find("<platform") != std::string_view::npos)
      return read_simgrid(text, findings);
    return read_listing(undecorate(text).text, findings);
  } catch (const Findings::Stopped&) {
    return std::nullopt;
  }
}

}  // namespace

Inspection inspect(std::string_view text, const std::string& file) {
  Findings findings(file);
  std::optional<Topology> topology = read_any_format(text, findings);
  return {findings.by_line(), std::move(topology)};
}

Topology parse(std::string_view text, const std::string& file) {
  Inspection read = inspect(text, file);
  Topology topology = std::move(read.topology).value_or(Topology{});
  for (const Finding& finding : read.findings) {
    if (finding.severity == Finding::Severity::fatal) throw InputError(finding.where, finding.text);
    topology.remarks.push_back(located(finding.where, finding.text));
  }
  return topology;
}

Topology load(const std::string& path) {
  const std::string text = read_file(path);
  Topology topology = parse(text, path);
  // SimGrid can read neither a pipe again nor a byte-order mark.
  std::error_code not_a_file;
  if (std::filesystem::file_size(path, not_a_file) != text.size())
    topology.source_loads_in_simgrid = false;
  return topology;
}

}  // namespace mpitwin::topology
