#pragma once

#include <functional>
#include <string>
#include <string_view>

/// The system calls behind an emulated cluster. All throw RunError, and need a single thread.
namespace mpitwin::emulation {

/// Runs `body` as the first process of new user, process, mount, network, host-name and IPC
/// namespaces, and returns its exit status. However this process or that one ends, the kernel then
/// ends all that is in those namespaces, and them with it.
int run_isolated(const std::function<int()>& body);

/// Gives the isolated processes a /proc, a /dev/shm and a name service of their own.
void mount_private_files(std::string_view hosts_file);

/// Makes `path` hold `content` for the isolated processes alone. It must exist, or lie in their
/// /dev/shm.
void present_file(const std::string& path, std::string_view content);

/// Moves this process into new network and host-name namespaces, which `enter_node` finds again.
void create_node(std::string_view alias, std::string_view host_name);
void enter_node(std::string_view alias);

/// Makes /sys list the devices of the node that this process is in, for it and its children.
void show_own_devices();

/// Unlike `write_file`, this does not replace the file, so it suits those of /proc.
void write_in_place(const std::string& path, std::string_view content);

}  // namespace mpitwin::emulation
