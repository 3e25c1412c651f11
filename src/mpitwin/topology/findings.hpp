#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "mpitwin/topology/read.hpp"

namespace mpitwin::topology {

/// What a reader finds in a file. It carries on past errors where it can, so that one `check`
/// shows them all.
class Findings {
 public:
  /// Thrown to the caller of a reader when the rest of the file cannot be understood.
  struct Stopped {};

  explicit Findings(std::string file) : file_(std::move(file)) {}

  void remark(std::size_t line, std::string text);
  void repaired(std::size_t line, std::string text);
  void fatal(std::size_t line, std::string text);
  [[noreturn]] void stop(std::size_t line, std::string text);
  void stop_if_fatal() const;

  std::vector<Finding> by_line() const;

 private:
  void add(Finding::Severity severity, std::size_t line, std::string text);

  std::string file_;
  std::vector<Finding> found_;
  int fatal_count_ = 0;
  int left_out_ = 0;
};

}  // namespace mpitwin::topology
