#include "mpitwin/report/figures/topology_drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "mpitwin/base/text.hpp"
#include "mpitwin/base/units.hpp"
#include "mpitwin/report/figures/labels.hpp"
#include "mpitwin/report/figures/series_charts.hpp"
#include "mpitwin/report/figures/svg.hpp"
#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/hierarchy.hpp"
#include "mpitwin/topology/reshape.hpp"

namespace mpitwin::report {
namespace {

class TopologyDrawing {
  using SwitchId = topology::SwitchId;

  static constexpr double box_height = 32;
  static constexpr double label_width = 160;
  static constexpr double row_height = 42;
  static constexpr double widest_name = 180;
  static constexpr double margin = 10;
  static constexpr int most_rows = 48;
  static constexpr std::size_t most_named_hosts = 16;

 public:
  TopologyDrawing(const topology::Topology& platform,
                  const std::map<std::string, std::string>& captions)
      : tree_(topology::as_tree(platform)),
        hierarchy_(tree_),
        captions_(captions),
        is_folded_(!platform.is_tree()),
        form_of_(tree_.switches().size()),
        switch_labels_(
            told_apart(transformed(tree_.switches(), &topology::Switch::name), widest_name)),
        host_labels_(told_apart(transformed(tree_.hosts(), &topology::Host::name), widest_name)),
        box_width_(std::max(130.0, widest(switch_labels_) + 13)),
        hosts_width_(std::max(220.0, 2 * widest(host_labels_) + 36)) {
    std::map<std::string, int> forms;
    for (SwitchId id = hierarchy_.switch_count(); id-- > 0;) {
      std::string form =
          id == topology::Hierarchy::root ? "" : label_of(tree_.switch_at(id).uplinks);
      for (const HostRun& run : host_runs(id))
        form += fmt::format("|{} {}", run.hosts.size(), run.label);
      for (const SwitchId child : hierarchy_.children(id))
        form += fmt::format("|{}", form_of_[at(child)]);
      form_of_[at(id)] = forms.emplace(form, count_of(forms)).first->second;
    }
  }

  std::string draw(const std::string& title) {
    draw_switch(topology::Hierarchy::root);
    double bottom = y_of(rows_) - row_height / 2 + margin;
    const auto footnote = [&](bool applies, const char* text) {
      if (applies)
        body_ += svg::text(margin, (bottom += 16) - margin, text, R"(fill="#555" font-size="11")");
    };
    footnote(is_folded_,
             "Not a tree: switches side by side are drawn as one, with their links added up.");
    footnote(tree_.bandwidths_assumed || tree_.latencies_assumed, "A value marked ~ is assumed.");
    return svg::document(
        x_of(hierarchy_.height(topology::Hierarchy::root) + 1) + hosts_width_ + margin, bottom,
        title, body_);
  }

 private:
  /// A switch's hosts that have the same link.
  struct HostRun {
    std::string label;
    std::vector<topology::HostId> hosts;
  };

  double x_of(int depth) const { return margin + depth * (box_width_ + label_width); }
  static double y_of(int row) { return 50 + row * row_height; }

  std::string label_of(const std::vector<topology::LinkId>& uplinks) const {
    const topology::Link& link = tree_.link(uplinks.front());
    return fmt::format("{}{}, {}{}", has_assumed_bandwidth(tree_, link) ? "~" : "",
                       format_rate(link.bandwidth), has_assumed_latency(tree_, link) ? "~" : "",
                       value_text(link.latency, "s"));
  }

  std::vector<HostRun> host_runs(SwitchId id) const {
    constexpr std::size_t most_runs = 4;
    std::vector<HostRun> runs;
    for (const topology::HostId host : hierarchy_.hosts_at(id)) {
      const std::string label = label_of(tree_.host(host).uplinks);
      auto run = std::ranges::find(runs, label, &HostRun::label);
      if (run == runs.end() && runs.size() == most_runs)
        return {{"various links", hierarchy_.hosts_at(id)}};
      if (run == runs.end()) run = runs.insert(runs.end(), {label});
      run->hosts.push_back(host);
    }
    return runs;
  }

  void draw_box(double x, double y, double width, const char* fill, const std::string& name,
                const std::string& caption, const std::string& hover) {
    body_ += fmt::format(
        R"(<g><title>{}</title><rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" rx="4" fill="{}" stroke="#555"/>)",
        svg::escaped(hover), x, y - box_height / 2, width, box_height, fill);
    body_ += svg::text(x + 6, y + (caption.empty() ? 4 : -2), shortened(name, width - 12));
    if (!caption.empty())
      body_ += svg::text(x + 6, y + 11, shortened(caption, 1.2 * (width - 12)),
                         R"(fill="#555" font-size="10")");
    body_ += "</g>";
  }

  double draw_hosts(const HostRun& run, int depth) {
    std::vector<std::string> names;
    for (const topology::HostId host : run.hosts) {
      if (names.size() < most_named_hosts) names.push_back(tree_.host(host).name);
    }
    std::string span = host_labels_[at(run.hosts.front())];
    if (run.hosts.size() > 1)
      span += (run.hosts.size() == 2 ? ", " : " … ") + host_labels_[at(run.hosts.back())];
    if (run.hosts.size() > names.size()) names.emplace_back("…");
    const double y = y_of(rows_++);
    draw_box(
        x_of(depth), y, hosts_width_, "#f2f2f2", span,
        run.hosts.size() == 1 ? "" : fmt::format("{} hosts, each on such a link", run.hosts.size()),
        join(names, ", "));
    return y;
  }

  /// How many children from `first` on are left out.
  std::size_t hidden_from(const std::vector<SwitchId>& children, std::size_t first) const {
    if (rows_ > 4 * most_rows) return children.size() - first;
    const auto is_like = [&](std::size_t other) {
      return other < children.size() &&
             form_of_[at(children[other])] == form_of_[at(children[first])];
    };
    if (count_of(hierarchy_.leaves()) <= most_rows || first < 2 || !is_like(first - 1) ||
        !is_like(first - 2))
      return 0;
    std::size_t last = first;
    while (is_like(last + 1)) ++last;
    return last - first;
  }

  /// Returns the height of its box.
  double draw_switch(SwitchId id) {
    const int depth = hierarchy_.depth(id);
    std::vector<std::pair<double, std::string>> branches;
    for (const HostRun& run : host_runs(id))
      branches.emplace_back(draw_hosts(run, depth + 1), run.label);
    const std::vector<SwitchId>& children = hierarchy_.children(id);
    for (std::size_t next = 0; next < children.size();) {
      const std::size_t hidden = hidden_from(children, next);
      if (hidden > 0) {
        branches.emplace_back(y_of(rows_++), "");
        body_ += svg::text(x_of(depth + 1) + 6, branches.back().first + 4,
                           fmt::format("{} more", hidden), R"(font-style="italic")");
      } else {
        branches.emplace_back(draw_switch(children[next]),
                              label_of(tree_.switch_at(children[next]).uplinks));
      }
      next += std::max<std::size_t>(hidden, 1);
    }

    const double y =
        branches.empty() ? y_of(rows_++) : (branches.front().first + branches.back().first) / 2;
    const double fork = x_of(depth) + box_width_ + 14;
    for (const auto& [branch_y, label] : branches) {
      body_ += fmt::format(
          R"(<path d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}" fill="none" stroke="#777"/>)",
          x_of(depth) + box_width_, y, fork, branch_y, x_of(depth + 1));
      body_ += svg::text(fork + 5, branch_y - 5, label, R"(fill="#555" font-size="11")");
    }
    const std::string& name = tree_.switch_at(id).name;
    const std::string caption = captions_.contains(name) ? captions_.at(name) : "";
    draw_box(x_of(depth), y, box_width_, "#d6e8f5", switch_labels_[at(id)], caption,
             caption.empty() ? name : name + ": " + caption);
    return y;
  }

  topology::Topology tree_;
  topology::Hierarchy hierarchy_;
  const std::map<std::string, std::string>& captions_;
  bool is_folded_;
  /// Equal for switches that would be drawn alike but for their names.
  std::vector<int> form_of_;
  std::vector<std::string> switch_labels_;
  std::vector<std::string> host_labels_;
  double box_width_;
  double hosts_width_;
  std::string body_;
  int rows_ = 0;
};

}  // namespace

std::string draw_topology(const topology::Topology& platform, const std::string& title,
                          const std::map<std::string, std::string>& captions) {
  return TopologyDrawing(platform, captions).draw(title);
}

}  // namespace mpitwin::report
