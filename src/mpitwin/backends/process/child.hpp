#pragma once

#include <sys/types.h>

#include "mpitwin/backends/process/process.hpp"

namespace mpitwin::process {

/// A running child in a session of its own, with pipes from its two outputs. Whatever is left of
/// that session is killed when the child is reaped, at the latest by the destructor.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int output() const { return output_; }
  int errors() const { return errors_; }

  bool has_ended() const;
  void signal(int number) const;
  /// Returns the wait status.
  int reap();

 private:
  pid_t pid_ = -1;
  int output_ = -1;
  int errors_ = -1;
};

}  // namespace mpitwin::process
