#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/base/error.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/topology.hpp"

namespace mpitwin::topology {

/// Reads SimGrid XML, Graphviz DOT, Slurm's topology.conf, the output of ibnetdiscover or a host
/// file, told apart by content. `file` names the text in messages. Throws InputError.
Topology parse(std::string_view text, const std::string& file);
Topology load(const std::string& path);

struct Finding {
  enum class Severity {
    /// Nothing is wrong, but something was assumed, translated or lost.
    remark,
    /// An error that `parse` gets past, in the way that the text says.
    repaired,
    /// An error that `parse` refuses.
    fatal
  };
  Severity severity = Severity::remark;
  Location where;
  std::string text;
};

struct Inspection {
  std::vector<Finding> findings;
  /// Unless a finding is fatal.
  std::optional<Topology> topology;
};

/// All that is wrong with a file or worth knowing about it, in the order of its lines.
Inspection inspect(std::string_view text, const std::string& file);

}  // namespace mpitwin::topology
