#pragma once

#include <string>

#include "mpitwin/results/typed_table.hpp"

/// The tables of `tune`'s result.
namespace mpitwin::results {

inline constexpr const char* tuning_kernel = "tune";

/// One algorithm at one size.
struct TunedTimeRow {
  static constexpr const char* kernel = tuning_kernel;
  static constexpr const char* name = "algorithms";
  std::string collective;
  int ranks = 0;
  Bytes bytes = 0;
  /// As the key `algorithm` takes it.
  std::string algorithm;
  bool is_default = false;
  /// It runs under the rules.
  bool is_chosen = false;
  bool is_safe = true;
  double predicted = 0;
  /// 0 unless it was timed on the cluster.
  double measured = 0;
  /// Of the chosen one: the default's time over its own, and what that had to exceed.
  double gain = 0;
  double needed_gain = 0;

  void columns(const auto& column) {
    column("collective", collective);
    column("ranks", ranks);
    column("bytes", bytes);
    column("algorithm", algorithm);
    column("is_default", is_default);
    column("is_chosen", is_chosen);
    column("is_safe", is_safe);
    column("predicted", predicted);
    column("measured", measured);
    column("gain", gain);
    column("needed_gain", needed_gain);
  }
};

struct TunedRuleRow {
  static constexpr const char* kernel = tuning_kernel;
  static constexpr const char* name = "rules";
  std::string collective;
  int ranks = 0;
  /// The sizes that it holds for, both included.
  Bytes first = 0;
  Bytes last = 0;
  std::string algorithm;
  /// The defaults at those sizes.
  std::string replaces;
  double least_gain = 0;
  double most_gain = 0;
  /// "predicted" or "confirmed".
  std::string evidence;

  void columns(const auto& column) {
    column("collective", collective);
    column("ranks", ranks);
    column("first", first);
    column("last", last);
    column("algorithm", algorithm);
    column("replaces", replaces);
    column("least_gain", least_gain);
    column("most_gain", most_gain);
    column("evidence", evidence);
  }
};

}  // namespace mpitwin::results
