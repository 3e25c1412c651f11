#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mpitwin/results/breakdown.hpp"

namespace mpitwin::trace {

/// The sums of a run's time and traffic. Its memory does not grow with the run.
class Ledger {
 public:
  using Part = double results::TimeParts::*;
  using Call = results::CallTimeRow;

  explicit Ledger(const std::vector<std::string>& hosts);

  /// It stays where it is.
  Call& call(std::string_view name);
  void count_message(int from, int to, Bytes bytes);
  void book_computing(int rank, double from, double to);
  /// `bytes` is the size of the message that the time went to, if any did.
  void book(int rank, Part part, double from, double to, Call& call, const Bytes* bytes);

  double mean_computing() const;
  std::vector<results::Table> tables(double seconds) const;

 private:
  void add_to_timeline(Part part, double from, double to);
  results::SizeTimeRow& size_class(Bytes bytes);

  std::vector<results::RankTimeRow> ranks_;
  std::map<std::string, Call, std::less<>> calls_;
  std::array<results::SizeTimeRow, 33> sizes_;
  std::size_t block_;
  std::size_t blocks_;
  std::vector<Bytes> traffic_;
  /// Stretches double in length whenever the run outgrows them.
  std::array<results::TimeParts, 256> timeline_;
  double stretch_ = 1e-9;
};

}  // namespace mpitwin::trace
