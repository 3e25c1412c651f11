#pragma once

#include <string>
#include <vector>

namespace mpitwin::report {

/// A symmetric matrix of times between hosts. Beyond `most_cells` hosts a cell stands for a block
/// of pairs and shows the slowest, so that a single bad pair stays visible.
class HeatMap {
 public:
  static constexpr std::size_t most_cells = 256;
  static constexpr double width = 560;
  static constexpr double most_height = 496;

  explicit HeatMap(std::vector<std::string> hosts);

  /// Hosts are given by position.
  void add(std::size_t a, std::size_t b, double seconds);
  /// Labels each time with the rate at which it moves so many bytes.
  void show_rates(double bytes) { rated_bytes_ = bytes; }
  /// Frames the rows from `first` to `last`.
  void mark_hosts(std::size_t first, std::size_t last, std::string finding);
  void mark_pair(std::size_t a, std::size_t b, std::string finding);

  std::string to_svg(const std::string& title) const;

 private:
  struct Mark {
    std::size_t first = 0;
    std::size_t second = 0;
    bool is_pair = false;
    std::string finding;
  };
  class Shades;

  std::string name_of_cell(std::size_t cell) const;
  std::string cells_as_squares(const Shades& shades) const;
  std::string cells_as_image(const Shades& shades) const;
  std::string host_labels() const;
  std::string marks() const;
  double cell_pixels() const;

  std::vector<std::string> hosts_;
  std::size_t block_;
  std::size_t side_;
  /// Row by row; 0 where nothing was measured.
  std::vector<double> times_;
  std::vector<Mark> marks_;
  double rated_bytes_ = 0;
};

}  // namespace mpitwin::report
