#include "mpitwin/topology/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mpitwin::topology {
namespace {

constexpr int most_findings = 50;

}  // namespace

void Findings::remark(std::size_t line, std::string text) {
  add(Finding::Severity::remark, line, std::move(text));
}

void Findings::repaired(std::size_t line, std::string text) {
  add(Finding::Severity::repaired, line, std::move(text));
}

void Findings::fatal(std::size_t line, std::string text) {
  found_.push_back({Finding::Severity::fatal, {file_, line}, std::move(text)});
  if (++fatal_count_ == most_findings) throw Stopped{};
}

void Findings::stop(std::size_t line, std::string text) {
  fatal(line, std::move(text));
  throw Stopped{};
}

void Findings::stop_if_fatal() const {
  if (fatal_count_ > 0) throw Stopped{};
}

void Findings::add(Finding::Severity severity, std::size_t line, std::string text) {
  if (std::ranges::count(found_, severity, &Finding::severity) < most_findings)
    found_.push_back({severity, {file_, line}, std::move(text)});
  else
    ++left_out_;
}

std::vector<Finding> Findings::by_line() const {
  std::vector<Finding> sorted = found_;
  std::ranges::stable_sort(sorted, {}, [](const Finding& finding) { return finding.where.line; });
  if (left_out_ > 0) {
    sorted.push_back(
        {Finding::Severity::remark, {file_}, fmt::format("{} more are not shown", left_out_)});
  }
  return sorted;
}

}  // namespace mpitwin::topology
