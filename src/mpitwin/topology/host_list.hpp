#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Slurm's host-list expressions, such as "login,rack[1-2]-n[01-16,20]".
namespace mpitwin::topology {

/// Throws InputError if the list is malformed, and at once if it names more than `limits::hosts`.
std::vector<std::string> expand_host_list(std::string_view list);

/// A short list that expands to `names`, in their order.
std::string compress_host_list(const std::vector<std::string>& names);

/// Whether a host list or a host file can hold the name.
bool is_plain_name(std::string_view name);

/// Why XML, SVG or a launcher could not hold this name of a host or switch, if they could not.
std::optional<std::string> fault_in_name(const std::string& name);

}  // namespace mpitwin::topology
