#include "mpitwin/analysis/loads/link_loads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/report/figures/fabric_drawing.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/sections/sections.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/topology/edits.hpp"
#include "mpitwin/topology/mesh/mesh.hpp"
#include "mpitwin/topology/read.hpp"

namespace mpitwin::report {
namespace {

class LinkLoadSection {
 public:
  LinkLoadSection(const topology::Topology& platform, const std::string& suffix)
      : platform_(platform),
        tiers_(topology::link_tiers(platform)),
        section_{"Link loads" + suffix,
                 {"The bytes of one call at each pattern's largest size, laid on the platform's "
                  "routes for the hosts of the first launch."}} {
    if (!topology::is_wired(platform)) return;
    const topology::Wiring wiring = topology::wiring_of(platform);
    for (const topology::Wiring::Cable& cable : wiring.cables)
      ends_[cable.link] = {wiring.name_of(platform, cable.from),
                           wiring.name_of(platform, cable.to)};
  }

  void add(const std::string& pattern, Bytes bytes, const std::vector<loads::LinkLoad>& all) {
    if (all.empty()) return;
    std::map<std::string, std::vector<const loads::LinkLoad*>> by_tier;
    std::vector<std::string> order;
    for (const loads::LinkLoad& load : all) {
      const std::string& tier = tiers_[at(load.lane.link)];
      if (!by_tier.contains(tier)) order.push_back(tier);
      by_tier[tier].push_back(&load);
    }
    const std::string call = fmt::format("{} of {}", pattern, format_bytes(bytes));
    for (const std::string& tier : order) {
      const std::vector<const loads::LinkLoad*>& lanes = by_tier[tier];
      const auto is_as_busy = [&lanes](const loads::LinkLoad* load) {
        return load->seconds > 0.99 * lanes.front()->seconds;
      };
      listing_.rows.push_back(
          {call, tier, name_of(lanes.front()->lane),
           format_bytes(static_cast<Bytes>(lanes.front()->bytes)),
           value_text(lanes.front()->seconds, "s"),
           fmt::format("{} of {}", std::ranges::count_if(lanes, is_as_busy), lanes.size())});
    }
    draw(call, all);
  }

  void finish(Page& page) {
    if (listing_.rows.size() == 1) return;
    section_.listings.push_back(std::move(listing_));
    page.sections.push_back(std::move(section_));
  }

 private:
  std::string name_of(topology::Hop lane) const {
    const topology::Link& link = platform_.link(lane.link);
    const auto ends = ends_.find(lane.link);
    const bool has_halves = link.sharing == topology::Sharing::split_duplex;
    if (ends == ends_.end())
      return link.name + (!has_halves ? "" : lane.down ? ", inwards" : ", outwards");
    const auto& [from, to] = ends->second;
    return fmt::format("{} {} {}", lane.down ? to : from, has_halves ? "to" : "and",
                       lane.down ? from : to);
  }

  /// Adaptive routes load pools, which have no place in the drawing.
  void draw(const std::string& call, const std::vector<loads::LinkLoad>& all) {
    constexpr std::size_t most_figures = 3;
    if (section_.figures.size() == most_figures || topology::is_adaptive(platform_)) return;
    std::vector<double> shares(platform_.links().size());
    for (const loads::LinkLoad& load : all) {
      double& share = shares[at(load.lane.link)];
      share = std::max(share, load.seconds / all.front().seconds);
    }
    const std::string title = "Link loads of " + call;
    if (auto drawing = draw_fabric(platform_, title, shares))
      section_.figures.push_back({title, std::move(*drawing), true});
  }

  const topology::Topology& platform_;
  std::vector<std::string> tiers_;
  std::map<topology::LinkId, std::pair<std::string, std::string>> ends_;
  Section section_;
  Listing listing_{
      "The busiest link of each tier",
      {{"pattern", "tier", "link", "carries", "busy for", "as busy, of those in use"}}};
};

}  // namespace

void add_link_loads(Page& page, const results::Result& result, const std::string& platform,
                    const std::string& suffix) {
  const std::vector<std::string>& names = result.provenance.hosts;
  std::map<std::string, Bytes> largest;
  for (const results::Series& series : result.series) {
    const results::Key& key = series.key;
    if (results::is_collective(key) && key.ranks == count_of(names) && key.bytes > 0)
      largest[key.variant] = std::max(largest[key.variant], key.bytes);
  }
  if (largest.empty()) return;

  topology::Topology edited = topology::load(platform);
  try {
    const auto edits = result.provenance.settings.find("platform_edits");
    if (edits != result.provenance.settings.end()) {
      topology::edit_platform(edited,
                              transformed(words_of(edits->second),
                                          [](std::string_view edit) { return std::string(edit); }));
    }
    if (edited.switches().size() == 1 && edited.is_tree()) return;
    const std::vector<topology::HostId> hosts =
        transformed(names, [&edited](const std::string& name) { return edited.host_named(name); });
    LinkLoadSection section(edited, suffix);
    for (const auto& [pattern, bytes] : largest)
      section.add(pattern, bytes, loads::link_loads(edited, hosts, pattern, bytes));
    section.finish(page);
  } catch (const InputError&) {
    return;  // the result is of another platform
  }
}

}  // namespace mpitwin::report
