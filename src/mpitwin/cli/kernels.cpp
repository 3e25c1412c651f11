#include <fmt/core.h>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/cli/command.hpp"
#include "mpitwin/kernels/catalogue.hpp"

namespace mpitwin::cli {
namespace {

void print_kernel(const kernels::Kernel& kernel) {
  fmt::print("{}: {}\n\nKeys, with their defaults on 16 hosts:\n", kernel.name, kernel.summary);
  for (const auto& [key, type, fallback] : kernels::keys_of(kernel)) {
    if (type.empty()) continue;  // another name of a key
    fmt::print("  {}{}\n      {}\n", key, fallback.empty() ? "" : " = " + fallback, type);
  }
  std::vector<Row> rows{{"metric", "judged by validate"}};
  for (const std::string& name : kernel.metrics) {
    const bool is_judged = results::is_judged({.kernel = kernel.name, .bytes = 1, .metric = name});
    const char* const when = metric::is_percentile(name) ? "with --strict" : "yes";
    rows.push_back({name, is_judged ? when : "no"});
  }
  fmt::print("\n{}", to_aligned_text(rows));
}

void print_catalogue() {
  std::vector<Row> rows{{"kernel", "measures"}};
  for (const kernels::Kernel& kernel : kernels::catalogue())
    rows.push_back({kernel.name, kernel.summary});
  fmt::print("{}", to_aligned_text(rows));
}

}  // namespace

void add_kernels(Command& root) {
  auto name = std::make_shared<std::string>();
  root.subcommand("kernels", "List the kernels, or one kernel's keys and metrics",
                  "mpitwin kernels collective")
      .optional("KERNEL", *name, "The kernel to describe")
      .action([name] {
        name->empty() ? print_catalogue() : print_kernel(kernels::find_kernel(lower_case(*name)));
        return exit_done;
      });
}

}  // namespace mpitwin::cli
