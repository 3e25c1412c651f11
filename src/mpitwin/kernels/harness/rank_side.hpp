#pragma once

#include <any>
#include <functional>

#include "mpitwin/kernels/harness/context.hpp"

namespace mpitwin::harness {

/// The half of a kernel that makes MPI calls.
struct RankSide {
  /// Collective over the launch, with the study that the kernel's other half has prepared.
  std::function<void(const Context&, const std::any& study)> run;
  /// All that a process does which the kernel has spawned.
  void (*join)() = nullptr;

  template <class Study>
  explicit RankSide(void (*run_study)(const Context&, const Study&), void (*join_job)() = nullptr)
      : run([run_study](const Context& context, const std::any& study) {
          run_study(context, std::any_cast<const Study&>(study));
        }),
        join(join_job) {}
};

}  // namespace mpitwin::harness
