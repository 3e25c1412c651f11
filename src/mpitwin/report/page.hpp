#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/base/tabular.hpp"
#include "mpitwin/report/figures/chart.hpp"

namespace mpitwin::report {

struct Figure {
  std::string title;
  /// The only markup that a page is given; all else is text.
  std::string svg;
  bool is_wide = false;
};

/// A table under its heading row.
struct Listing {
  std::string caption;
  std::vector<Row> rows;
  /// It quotes what users typed, units included.
  bool is_verbatim = false;
};

struct Section {
  std::string title;
  std::vector<std::string> paragraphs;
  std::vector<Figure> figures;
  std::vector<Listing> listings;

  void add(const Chart& chart) { figures.push_back({chart.title, to_svg(chart)}); }
  /// In one row, where the page is wide enough.
  void add_side_by_side(const Chart& left, const Chart& right);
};

struct Page {
  enum class Tone { neutral, good, bad, unsure };

  std::string title;
  /// The answer in one sentence, and the sentences behind it.
  std::string headline;
  Tone tone = Tone::neutral;
  std::vector<std::string> conclusions;
  std::vector<Section> sections;

  /// The first bad conclusion becomes the headline, or else the first of all.
  void conclude(const std::string& sentence, Tone its_tone = Tone::neutral);

  struct Case {
    /// Only its order among the others matters.
    double badness = 0;
    std::string sentence;
  };
  /// The worst first. Past a dozen, it says how many more `things` the tables have.
  void conclude_worst_first(std::vector<Case> cases, const std::string& things);
};

std::string to_html(const Page& page);

}  // namespace mpitwin::report
