#include "mpitwin/kernels/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpitwin/base/text.hpp"
#include "mpitwin/kernels/list.hpp"

namespace mpitwin::kernels {

#define MPITWIN_DECLARE_STUDY(NAME) \
  namespace NAME {                  \
  Kernel describe();                \
  }
MPITWIN_KERNELS(MPITWIN_DECLARE_STUDY)

const std::vector<Kernel>& catalogue() {
#define MPITWIN_DESCRIBE(NAME) NAME::describe(),
  static const std::vector<Kernel> all{MPITWIN_KERNELS(MPITWIN_DESCRIBE)};
  return all;
}

const Kernel& find_kernel(const std::string& name, const Location& where) {
  std::vector<std::string> names;
  for (const Kernel& kernel : catalogue()) {
    if (kernel.name == name) return kernel;
    names.push_back(kernel.name);
  }
  throw InputError(where, fmt::format("unknown kernel '{}'; did you mean '{}'? There are: {}", name,
                                      nearest(name, names), join(names, ", ")));
}

Prepared prepare(const scenario::KernelRequest& request, const Job& job) {
  scenario::Keys keys(request.settings);
  Prepared prepared = find_kernel(request.name, request.settings.where).prepare(keys, job);
  keys.refuse_unknown();
  return prepared;
}

std::vector<scenario::Declaration> keys_of(const Kernel& kernel) {
  Job job;
  for (int rank = 0; rank < 16; ++rank) {
    job.hosts.push_back(std::to_string(rank));
    job.host_of_rank.push_back(rank);
  }
  const scenario::Settings none;
  scenario::Keys keys(none);
  kernel.prepare(keys, job);
  return keys.declared();
}

bool grows(const scenario::Scenario& scenario) {
  return std::ranges::any_of(scenario.kernels, [](const scenario::KernelRequest& request) {
    return find_kernel(request.name, request.settings.where).growth != nullptr;
  });
}

}  // namespace mpitwin::kernels
