#include <map>

#include "mpitwin/topology/reshape.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

using test::contains;

/// A fabric of 4xHDR cables, as each tool would print it. Hosts are those whose names start with h.
class Wires {
 public:
  /// Such as "h1-leaf leaf-spine".
  explicit Wires(const std::string& cables) {
    for (const std::string_view cable : words_of(cables)) {
      const std::string a(split(cable, '-')[0]);
      const std::string b(split(cable, '-')[1]);
      ports_[a].push_back({b, ports_[b].size() + 1});
      ports_[b].push_back({a, ports_[a].size()});
    }
  }

  std::string ibnetdiscover() const {
    return print(
        [](const End& own) {
          return fmt::format("{} 40 \"{}\" # \"{}\"\n", own.is_host ? "Ca" : "Switch", own.guid,
                             own.text);
        },
        [](const End& own, const End& peer) {
          return fmt::format("[{}] \"{}\"[{}] # \"{}\" lid {} 4xHDR\n", own.port, peer.guid,
                             peer.port, peer.text, peer.lid);
        });
  }

  std::string ports() const {
    const auto end = [](const End& at) {
      return fmt::format("{} {:5} {:2} {}", at.is_host ? "CA" : "SW", at.lid, at.port, at.guid);
    };
    return print(
        [&](const End& own) {
          return own.is_host ? "" : fmt::format("{} 4x SDR      '{}'\n", end(own), own.text);
        },
        [&](const End& own, const End& peer) {
          return fmt::format("{} 4x HDR - {} ( '{}' - '{}' )\n", end(own), end(peer), own.text,
                             peer.text);
        });
  }

  std::string iblinkinfo(bool lists_adapters = true) const {
    return print(
        [=](const End& own) {
          if (own.is_host) return lists_adapters ? fmt::format("CA: {}:\n", own.text) : "";
          return fmt::format(
              "Switch: {} {}:\n  {} 40[  ] ==(   Down/ Polling)==>   [  ] \"\" ( )\n", own.guid,
              own.text, own.lid);
        },
        [=](const End& own, const End& peer) {
          if (own.is_host && !lists_adapters) return std::string();
          return fmt::format("  {} {} {}[  ] {}  {} {}[  ] \"{}\" ( )\n",
                             own.is_host ? own.guid : "", own.lid, own.port, link, peer.lid,
                             peer.port, peer.text);
        });
  }

  std::string iblinkinfo_lines() const {
    return print([](const End&) { return ""; },
                 [](const End& own, const End& peer) {
                   return fmt::format(
                       "{} \"{:>30}\" {} {}[  ] {}  {} {} {}[  ] \"{}\" ( Could be 106.25 Gbps)\n",
                       own.guid, own.text, own.lid, own.port, link, peer.guid, peer.lid, peer.port,
                       peer.text);
                 });
  }

 private:
  static constexpr std::string_view link = "==( 4X        53.125 Gbps Active/  LinkUp)==>";

  struct End {
    bool is_host;
    std::ptrdiff_t lid;
    std::size_t port;
    std::string guid;
    std::string text;
  };

  End end_at(const std::string& name, std::size_t port) const {
    const std::ptrdiff_t lid = 1 + std::distance(ports_.begin(), ports_.find(name));
    return {name[0] == 'h', lid, port, fmt::format("0x{:016x}", 0xfe00 + lid),
            name[0] == 'h' ? name + " mlx5_0" : name};
  }

  template <class Heading, class Port>
  std::string print(const Heading& heading, const Port& port) const {
    std::string text;
    for (const auto& [name, peers] : ports_) {
      text += heading(end_at(name, 40));
      for (std::size_t i = 0; i < peers.size(); ++i)
        text += port(end_at(name, i + 1), end_at(peers[i].first, peers[i].second));
    }
    return text;
  }

  std::map<std::string, std::vector<std::pair<std::string, std::size_t>>> ports_;
};

Topology wired(const std::string& cables) { return parse(Wires(cables).ibnetdiscover(), "f"); }

/// Pods p and q, each of two leaves and two spines, under the cores c1 and c2.
std::string two_pods() {
  return "h1-l1 h2-l1 h3-l2 h4-l2 h5-l3 h6-l3 h7-l4 h8-l4 l1-p1 l1-p2 l2-p1 l2-p2 l3-q1 l3-q2 "
         "l4-q1 "
         "l4-q2 p1-c1 p1-c2 p2-c1 p2-c2 q1-c1 q1-c2 q2-c1 q2-c2 ";
}

TEST(InfiniBand, EachToolsListingGivesTheSameFabric) {
  const Wires wires(two_pods());
  for (const std::string& text : {wires.ibnetdiscover(), wires.ports(), wires.iblinkinfo(),
                                  wires.iblinkinfo(false), wires.iblinkinfo_lines()}) {
    EXPECT_EQ(errors_in(text), "") << text;
    const Topology fabric = parse(text, "f");
    EXPECT_EQ(outline(fabric), "c1+1(p1+1(l1(h1 h2) l2(h3 h4)) q1+1(l3(h5 h6) l4(h7 h8)))") << text;
    EXPECT_EQ(uplink_of(fabric, "h1").bandwidth, 25e9);
    EXPECT_EQ(uplink_of(fabric, "p1+1").bandwidth, 100e9);
    EXPECT_FALSE(fabric.bandwidths_assumed);
  }
}

TEST(InfiniBand, ALaunchersLabelsChangeNothing) {
  const Wires wires(two_pods());
  for (const std::string& text : {wires.ibnetdiscover(), wires.ports(), wires.iblinkinfo()}) {
    std::string labelled;
    for (const std::string_view line : lines_of(text))
      labelled += fmt::format("ufm1: {}\r\n", line);
    EXPECT_EQ(outline(parse(labelled, "f")), outline(parse(text, "f")));
  }
}

TEST(InfiniBand, SpacesThatDoNotBreakChangeNothing) {
  const Wires wires(two_pods());
  for (const std::string& text : {wires.ibnetdiscover(), wires.ports(), wires.iblinkinfo()}) {
    std::string pasted;
    for (const char c : text) pasted += c == ' ' ? "\u00A0" : std::string(1, c);
    EXPECT_EQ(outline(parse(pasted, "f")), outline(parse(text, "f")));
  }
}

TEST(InfiniBand, ServiceHostsAndSpareSwitchesDoNotChangeTheTiers) {
  const Topology plain = wired(two_pods());
  for (const char* more :
       {"hu-c1", "hu-c1 hv-c2", "hu-c1 hv-c1 hw-c1", "hu-p1", "hu-p1 hv-p1", "hu-p2 hv-q1 hw-c2",
        "s-p1 s-p2", "s-q1", "s-l1", "s-c1 s-c2 t-s", "hu-c1 s-p1 s-p2"}) {
    const Topology fabric = wired(two_pods() + more);
    for (const char* to : {"h2", "h3", "h8"})
      EXPECT_EQ(links_between(fabric, "h1", to), links_between(plain, "h1", to)) << more;
    for (const char* each : {"l1", "p1+1", "q1+1"})
      EXPECT_EQ(uplink_of(fabric, each).bandwidth, uplink_of(plain, each).bandwidth) << more;
  }
  EXPECT_EQ(outline(wired("h1-l1 h2-l2 l1-p1 l1-p2 l2-p1 l2-p2 s-p1 s-p2")), "p1+1(l1(h1) l2(h2))");
  EXPECT_EQ(outline(wired("h1-l1 h2-l1 h3-l1 h4-l2 h5-l2 h6-l2 h7-l3 hu-p1 hv-p1 hw-p2 hx-p2 l1-p1 "
                          "l1-p2 l2-p1 l2-p2 l3-p1 l3-p2")),
            "p1+1(hu hv hw hx l1(h1 h2 h3) l2(h4 h5 h6) l3(h7))");
}

TEST(InfiniBand, AStatedRateIsNeverReplaced) {
  for (const auto& [cables, links] :
       {std::pair("h1-a h2-a h3-b h4-b a-b", 3U), std::pair("h1-h3", 1U)}) {
    const Topology fabric = wired(cables);
    const Route route = fabric.route(fabric.host_named("h1"), fabric.host_named("h3"));
    EXPECT_EQ(fabric.bandwidth(route), 25e9) << cables;
    EXPECT_EQ(route.size(), links) << cables;
    EXPECT_FALSE(fabric.bandwidths_assumed) << cables;
  }
  EXPECT_EQ(resized(wired("h1-a h2-b a-b"), 4, 1).hosts().size(), 4U);
  const Topology one_end = parse(
      "Ca 1 \"H\" # \"a HCA-1\"\n[1] \"S\"[1]\nSwitch 8 \"S\" # \"s\"\n[1] \"H\"[1] # lid 1 "
      "4xNDR\n",
      "f");
  EXPECT_EQ(uplink_of(one_end, "a").bandwidth, 50e9);
}

TEST(InfiniBand, AnAdapterThatLacksItsHostsNameGoesByItsGuid) {
  for (const char* description : {" HCA-1", "HCA-2", " mlx5_0", " ibp65s0"}) {
    const std::string text = fmt::format(
        "Switch 8 \"S\" # \"s\"\n[1] \"H-9f\"[1]\nCa 1 \"H-9f\" # \"{}\"\n", description);
    EXPECT_EQ(outline(parse(text, "f")), "s(H-9f)") << description;
  }
}

TEST(InfiniBand, ListingsAddUpAnAdaptersPortsAtTheirDataRates) {
  const Topology fabric = parse(
      "Switch: 0x0000000000000001 s:\n"
      "1 1[  ] ==( 4X 10.0 Gbps Active/  LinkUp)==> 2 1[  ] \"a HCA-1\" ( )\n"
      "1 2[  ] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==> 3 2[  ] \"a HCA-1\" ( )\n"
      "1 3[  ] ==( 1X 25.78125 Gbps Active/  LinkUp)==> 4 1[  ] \"b HCA-1\" ( )\n",
      "f");
  EXPECT_EQ(outline(fabric), "s(a b)");
  EXPECT_EQ(uplink_of(fabric, "a").bandwidth, (32e9 + 40e9) / 8);
  EXPECT_EQ(uplink_of(fabric, "b").bandwidth, 25e9 / 8);
}

TEST(InfiniBand, AListingThatIsCutOffOrAmbiguousSaysSo) {
  const Wires wires("h1-s h2-s");
  for (const std::string& text : {wires.ports(), wires.iblinkinfo()})
    EXPECT_TRUE(contains(errors_in(text.substr(0, text.size() - 12)), "line is incomplete"));
  const std::string port = " 0 1[  ] ==( 4X 2.5 Gbps Initialize/ LinkUp)==> 0 1[  ] \"s\" ( )\n";
  EXPECT_TRUE(
      contains(errors_in("CA: x:\n0x0000000000000001" + port + "CA: x:\n0x0000000000000002" + port),
               "f:4: two devices have the LID 0"));
}

}  // namespace
}  // namespace mpitwin::topology
