#include "mpitwin/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <kainjow/mustache.hpp>
#include <set>
#include <span>
#include <stdexcept>

#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/report/page_assets.hpp"

namespace mpitwin::report {
namespace {

using Data = kainjow::mustache::data;

constexpr std::size_t most_cases_concluded = 12;
constexpr std::size_t most_rows_listed = 400;
constexpr std::size_t most_rows_unfolded = 12;
constexpr std::size_t longest_unwrapped_cell = 22;

template <class Items, class Convert>
Data list_of(const Items& items, Convert convert) {
  Data list(Data::type::list);
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Data list_of(const std::vector<std::string>& texts) {
  return list_of(texts, [](const std::string& text) { return Data(with_micro_signs(text)); });
}

Data figure_data(const Figure& figure) {
  Data data("title", figure.title);
  data.set("svg", figure.svg);
  data.set("wide", figure.is_wide);
  return data;
}

Data cell_data(const std::string& text) {
  Data data("text", text);
  data.set("long", text.size() > longest_unwrapped_cell);
  return data;
}

Data listing_data(const Listing& listing) {
  const std::size_t rows = listing.rows.size() - 1;
  const std::size_t listed = std::min(rows, most_rows_listed);
  Data data("caption", listed == rows ? listing.caption
                                      : fmt::format("{} (the first {} of {} rows)", listing.caption,
                                                    listed, rows));
  data.set("open", rows <= most_rows_unfolded);
  data.set("heading", list_of(listing.rows.front()));
  data.set("rows", list_of(std::span(listing.rows).subspan(1, listed), [&](const Row& row) {
             Data cells("cells", list_of(row, [&](const std::string& text) {
                          return cell_data(listing.is_verbatim ? text : with_micro_signs(text));
                        }));
             cells.set("flagged", std::ranges::count(row, "differs") > 0);
             return cells;
           }));
  return data;
}

}  // namespace

void Section::add_side_by_side(const Chart& left, const Chart& right) {
  const auto row_start =
      std::ranges::find(figures.rbegin(), figures.rend(), true, &Figure::is_wide);
  if ((row_start - figures.rbegin()) % 2 == 1) figures.back().is_wide = true;
  add(left);
  add(right);
}

void Page::conclude(const std::string& sentence, Tone its_tone) {
  if (headline.empty() || (its_tone == Tone::bad && tone != Tone::bad)) {
    if (!headline.empty()) conclusions.insert(conclusions.begin(), headline);
    headline = sentence;
    tone = its_tone;
  } else if (sentence != headline && std::ranges::count(conclusions, sentence) == 0) {
    conclusions.push_back(sentence);
  }
}

void Page::conclude_worst_first(std::vector<Case> cases, const std::string& things) {
  std::ranges::stable_sort(cases, std::greater(), &Case::badness);
  std::set<std::string> said;
  for (const Case& each : cases) {
    if (said.insert(each.sentence).second && said.size() <= most_cases_concluded)
      conclude(each.sentence);
  }
  if (said.size() <= most_cases_concluded) return;
  conclude(fmt::format("Those are the worst {} of {} {}; the tables below go on.",
                       most_cases_concluded, said.size(), things));
}

std::string to_html(const Page& page) {
  static constexpr std::array tones{"neutral", "good", "bad", "unsure"};
  Data data("title", page.title);
  data.set("headline", with_micro_signs(page.headline));
  data.set("tone", tones.at(static_cast<std::size_t>(page.tone)));
  data.set("conclusions", list_of(page.conclusions));
  data.set("style", std::string(assets::style));
  data.set("script", std::string(assets::script));
  data.set("sections", list_of(page.sections, [&page](const Section& section) {
             Data part("title", section.title);
             part.set("id", fmt::format("section-{}", &section - page.sections.data() + 1));
             part.set("paragraphs", list_of(section.paragraphs));
             part.set("figures", list_of(section.figures, figure_data));
             part.set("listings", list_of(section.listings, listing_data));
             return part;
           }));
  kainjow::mustache::mustache form{std::string(assets::page)};
  if (!form.is_valid()) throw std::logic_error("the report's template: " + form.error_message());
  return form.render(data);
}

}  // namespace mpitwin::report
