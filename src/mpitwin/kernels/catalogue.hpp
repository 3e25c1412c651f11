#pragma once

#include "mpitwin/kernels/kernel.hpp"
#include "mpitwin/scenario/scenario.hpp"

namespace mpitwin::kernels {

/// In the order of list.hpp.
const std::vector<Kernel>& catalogue();
/// Throws InputError, at `where`, if no kernel has this name.
const Kernel& find_kernel(const std::string& name, const Location& where = {});

/// Throws InputError for an unknown kernel or key, and for what `job` cannot run.
Prepared prepare(const scenario::KernelRequest& request, const Job& job);

/// With the defaults that they have on 16 hosts of a real cluster.
std::vector<scenario::Declaration> keys_of(const Kernel& kernel);

/// Whether any of its kernels may outgrow the ranks that were launched.
bool grows(const scenario::Scenario& scenario);

}  // namespace mpitwin::kernels
