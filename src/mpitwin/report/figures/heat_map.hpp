#pragma once

#include <set>
#include <string>
#include <vector>

namespace mpitwin::report {

/// A matrix of times or of traffic between hosts. Beyond `most_cells` hosts a cell stands for a
/// block of pairs. It then shows the slowest, so that a single bad pair stays visible.
class HeatMap {
 public:
  static constexpr std::size_t most_cells = 256;

  explicit HeatMap(std::vector<std::string> hosts);

  /// Hosts are given by position.
  void add(std::size_t a, std::size_t b, double seconds);
  /// In place of times: traffic, which has a direction and adds up within a block.
  void add_bytes(std::size_t from, std::size_t to, double bytes);
  /// Labels each time with the rate at which it moves so many bytes.
  void show_rates(double bytes) { rated_bytes_ = bytes; }
  /// Frames the rows from `first` to `last`, and names them.
  void mark_hosts(std::size_t first, std::size_t last, std::string finding);
  void mark_pair(std::size_t a, std::size_t b, std::string finding);

  std::string to_svg(const std::string& title) const;
  /// Of that picture, under a title of one line.
  double width() const;
  double height() const;

 private:
  /// In positions of hosts.
  struct Mark {
    std::size_t first = 0;
    std::size_t second = 0;
    bool is_pair = false;
    std::string finding;
  };
  /// A host's name, and how far along the map it is written.
  struct Label {
    std::size_t host = 0;
    double place = 0;
    bool is_framed = false;
  };
  class Shades;

  std::string name_of_cell(std::size_t cell) const;
  std::string cells_as_squares(const Shades& shades) const;
  std::string cells_as_image(const Shades& shades) const;
  std::vector<Label> place_labels() const;
  std::string host_labels() const;
  std::string marks() const;
  /// Hosts that must carry their names.
  std::set<std::size_t> framed_hosts() const;
  double side_pixels() const;
  double cell_pixels() const;
  double middle_of(std::size_t host) const;

  std::vector<std::string> hosts_;
  std::vector<std::string> labels_;
  double left_;
  std::size_t block_;
  std::size_t side_;
  /// Row by row; 0 where nothing was measured.
  std::vector<double> values_;
  std::vector<Mark> marks_;
  double rated_bytes_ = 0;
  bool is_traffic_ = false;
};

}  // namespace mpitwin::report
