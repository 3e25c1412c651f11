#include <filesystem>

#include "mpitwin/topology/assumed.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/host_list.hpp"
#include "mpitwin/topology/write.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

using test::contains;
using Names = std::vector<std::string>;

TEST(HostList, ExpandsRangesPaddingAndSeveralBrackets) {
  EXPECT_EQ(expand_host_list("x,n[08-10,7]b"), (Names{"x", "n08b", "n09b", "n10b", "n7b"}));
  EXPECT_EQ(expand_host_list("r[1-2]n[9-10]"), (Names{"r1n9", "r1n10", "r2n9", "r2n10"}));
  for (const char* list : {"n[0-9999999999]", "a[0-9999]b[0-9999]"})
    EXPECT_TRUE(contains(test::refusal([&] { expand_host_list(list); }), "past the limit"));
  for (const char* list : {"n[1-", "n]", "n[3-1]", "n[]", "n[a-c]"})
    EXPECT_THROW(expand_host_list(list), InputError) << list;
}

TEST(HostList, CompressesAndKeepsTheOrder) {
  const Names names{"n09", "n10", "n11", "n9", "login", "g2", "g1", "a7b", "n012", "n013"};
  EXPECT_EQ(compress_host_list(names), "n[09-11],n9,login,g2,g1,a7b,n[012-013]");
  EXPECT_EQ(expand_host_list(compress_host_list(names)), names);
}

TEST(HostFile, ReadsEachLaunchersForm) {
  const Topology hosts =
      parse("# mine\r\nb slots = 4 max_slots=8\r\n\r\na:2\nc\nc\nme@d.org # last\n", "f");
  EXPECT_EQ(to_text(hosts, Format::host_file), "b slots=4\na slots=2\nc slots=2\nd.org\n");
  EXPECT_TRUE(hosts.bandwidths_assumed);
  EXPECT_TRUE(contains(errors_in("a\nMy own hosts\n"), "f:2: 'My own hosts' is no line"));
  EXPECT_TRUE(contains(errors_in("a slots=0"), "not a number of slots"));
  EXPECT_TRUE(contains(errors_in("a slot=2"), "no key 'slot'"));
  EXPECT_TRUE(contains(errors_in("# nothing"), "there is no host"));
}

TEST(HostFile, ReadsLsfsLists) {
  for (const char* list :
       {"b1 3 a1 2", "b1 b1 b1 a1 a1", "LSB_MCPU_HOSTS=\"b1 1 a1 2 b1 2 \"", "3*b1:2*a1"})
    EXPECT_EQ(to_text(parse(list, "f"), Format::host_file), "b1 slots=3\na1 slots=2\n") << list;
  EXPECT_EQ(outline(parse("n1 n2", "f")), "switch(n1 n2)");
  EXPECT_TRUE(contains(errors_in("a 4 b"), "is no line"));
  EXPECT_TRUE(contains(errors_in("a 4 b 0"), "not a number of slots"));
}

TEST(Slurm, ReadsATreeWithKeysInAnyCase) {
  const Topology tree = parse(
      "switchname=top SWITCHES=s[0-1]\nSwitchName = s0 Nodes=a[1-2],\\\nb\n"
      "SwitchName=s1 LinkSpeed=10 nodes=c # last\n",
      "f");
  EXPECT_EQ(outline(tree), "top(s0(a1 a2 b) s1(c))");
  EXPECT_EQ(outline(parse(to_text(tree, Format::slurm), "f")), outline(tree));
}

TEST(Slurm, SeveralSpinesKeepTheirCapacity) {
  const std::string text =
      "SwitchName=l0 Nodes=a\nSwitchName=l1 Nodes=b\nSwitchName=p Switches=l[0-1]\n"
      "SwitchName=q Switches=l[0-1]\nSwitchName=r Switches=l0\n";
  const Topology fabric = parse(text, "f");
  EXPECT_EQ(outline(fabric), "p+2(l0(a) l1(b))");
  EXPECT_EQ(uplink_of(fabric, "l0").bandwidth, 3 * assumed_link.bandwidth);
  EXPECT_EQ(uplink_of(fabric, "l1").bandwidth, 2 * assumed_link.bandwidth);
  EXPECT_EQ(errors_in(text), "");
}

TEST(Slurm, BlocksAreGroupedByTheirSizes) {
  const std::string text =
      "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockName=c "
      "Nodes=n[5-6]\nBlockSizes=2,4\n";
  EXPECT_EQ(outline(parse(text, "f")), "root(block4-0(a(n1 n2) b(n3 n4)) block4-1(c(n5 n6)))");
  EXPECT_EQ(errors_in(text), "");
}

TEST(Slurm, ReadsWhatScontrolShows) {
  EXPECT_EQ(outline(parse("SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[1-2]\n"
                          "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-2] Switches=s0\n",
                          "f")),
            "top(s0(n1 n2))");
}

TEST(Slurm, NamesEachFaultAndItsLine) {
  const std::string leaves = "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3\n";
  EXPECT_EQ(outline(parse(leaves, "f")), "root(a(n1 n2) b(n3))");
  EXPECT_TRUE(contains(errors_in(leaves), "f:2: 2 disconnected roots"));
  EXPECT_TRUE(contains(errors_in(leaves + "SwitchName=c Nodes=n2"),
                       "f:3: the host 'n2' is under two leaves"));
  EXPECT_TRUE(contains(errors_in(leaves + "SwitchName=c Switches=a,b,d\nSwitchName=d Switches=c"),
                       "a cycle"));
  EXPECT_TRUE(
      contains(errors_in(leaves + "SwitchName=c Switches=e"), "f:3: the switch 'e' is never"));
  EXPECT_TRUE(contains(errors_in(leaves + "SwitchName=c Node=x"), "nearest is Nodes"));
  EXPECT_TRUE(contains(errors_in(leaves + "SwitchName=c Nodes=x y"), "commas separate names"));
  EXPECT_TRUE(contains(errors_in("SwitchName=a Nodes=n[0-9999999999]"), "f:1: a host list"));
}

TEST(Dot, ReadsCpmFiles) {
  const Topology tree = parse(
      "digraph G {\n0[type=1, model_data=\"\"];\n1[type=1];\n2[type=0, model_data=\"z.org\"];\n"
      "3[type=0, model_data=y];\n4[type=0, model_data=x];\n1->0 ;\n2->1 ;\n3->1 ;\n4->0 ;\n}",
      "f");
  EXPECT_EQ(outline(tree), "0(1(y z.org) x)");
  EXPECT_EQ(tree.host(0).name, "z.org") << "hosts stay in the file's order";
}

TEST(Dot, PlainGraphsReadTheSameInEitherDirection) {
  for (const char* text :
       {"digraph { core -> {r0 r1}; r0 -> {a b}; r1 -> c, d }",
        "/* up */ strict DiGraph \"x\" { rankdir=BT; {a b} -> r0 -> core; c -> r1; d:p -> r1 -> "
        "core; c -> r1 }",
        "graph { a -- r0 -- core -- r1 -- c; subgraph s { node [shape=box] b -- r0 } r1 -- d }"})
    EXPECT_EQ(outline(parse(text, "f")), "core(r0(a b) r1(c d))") << text;
}

TEST(Dot, KeepsLinkValuesAndOddNames) {
  Topology tree;
  tree.add_switch({.name = "a"});
  for (const char* name : {"a", "say \"hi\" \\", "<b>", " a"})
    tree.add_host(
        {.name = name, .parent = 0, .uplinks = {tree.add_link({name, 1.5e9, 3e-6})}, .cores = 2});
  const Topology again = parse(to_text(tree, Format::dot), "f");
  EXPECT_EQ(outline(again), outline(tree));
  EXPECT_EQ(uplink_of(again, "<b>").bandwidth, 1.5e9);
  EXPECT_DOUBLE_EQ(uplink_of(again, "<b>").latency, 3e-6);
  EXPECT_EQ(again.host(1).cores, 2);
  EXPECT_FALSE(again.bandwidths_assumed);
}

TEST(Dot, NamesEachFaultAndItsLine) {
  EXPECT_TRUE(contains(errors_in("digraph {\nh -> a; i -> a; a -> b\nb -> a }"), "f:3: a cycle"));
  EXPECT_TRUE(contains(errors_in("digraph {\n{h i j} -> a\nh -> b; {a b} -> c }"),
                       "f:3: the host 'h' is under two"));
  EXPECT_TRUE(
      contains(errors_in("digraph {\n{h i} -> a\n{j k} -> b }"), "f:3: 2 disconnected roots"));
  EXPECT_TRUE(contains(errors_in("digraph {\nh -> a [bandwidth=10] }"), "f:2: bandwidth=\"10\""));
  EXPECT_TRUE(
      contains(errors_in("graph { h -- a; i -- b; j -- c\na -- b -- c -- a }"), "f:2: a cycle"));
  EXPECT_EQ(errors_in("graph { h -- a; i -- b; {a b} -- {s t} }"), "") << "two spines";
  EXPECT_TRUE(contains(errors_in("graph {\na -> b }"), "f:2: expected '--'"));
  EXPECT_TRUE(contains(errors_in("graph {\na -- \"b }"), "never ends"));
  EXPECT_TRUE(contains(errors_in("graph " + std::string(1000, '{')), "nest more than"));
}

TEST(Ibnetdiscover, AddsUpCablesAndAdapters) {
  const Topology fabric = parse(
      "src/query_smp.c:195; bad status\n"
      "Switch 8 \"S-1\" # \"MF0;leaf1:SX/U1\" lid 1\n"
      "[1] \"H-a\"[1](a) # \"n1 HCA-1\" lid 4 4xEDR\n[2] \"H-b\"[1](b) # \"n1 HCA-2\" lid 5 4xEDR\n"
      "[3] \"S-3\"[1] # \"spine\" lid 3 4xHDR\n[4] \"S-3\"[2] # \"spine\" lid 3 2xHDR\n"
      "Switch 8 \"S-2\" # \"leaf2\" lid 2\n"
      "[1] \"H-c\"[1](c) # \"MT4129 ConnectX7 Mellanox\" lid 6 4xQDR\n"
      "[3] \"S-3\"[3] # \"spine\" lid 3 4xHDR\n"
      "Switch 8 \"S-3\" # \"spine\" lid 3\n[1] \"S-1\"[3] # \"MF0;leaf1:SX/U1\" lid 1 4xHDR\n"
      "Ca 1 \"H-a\" # \"n1 HCA-1\"\n[1](a) \"S-1\"[1] # lid 4 lmc 0 \"leaf1\" lid 1 4xEDR\n"
      "Ca 1 \"H-b\" # \"n1 HCA-2\"\nCa 1 \"H-c\" # \"MT4129 ConnectX7 Mellanox\"\n",
      "f");
  EXPECT_EQ(outline(fabric), "spine(leaf1(n1) leaf2(H-c))");
  EXPECT_EQ(uplink_of(fabric, "n1").bandwidth, 200e9 / 8);
  EXPECT_EQ(uplink_of(fabric, "H-c").bandwidth, 32e9 / 8);
  EXPECT_EQ(uplink_of(fabric, "leaf1").bandwidth, 300e9 / 8);
  EXPECT_TRUE(fabric.latencies_assumed && !fabric.bandwidths_assumed);
}

TEST(Formats, AHostFileIsNotWrittenWithANameThatItsReaderRefuses) {
  const Topology numbered = parse("graph { top -- 1; top -- 2 }", "f");
  EXPECT_TRUE(contains(test::refusal([&] { to_text(numbered, Format::host_file); }),
                       "cannot hold the name"));
}

TEST(Formats, PublicFilesConvert) {
  REQUIRE_PUBLIC_DATA();
  for (const char* directory : {"slurm", "ibnetdiscover", "simgrid"}) {
    for (const auto& file : std::filesystem::directory_iterator(test::data_path(directory))) {
      const Topology topology = load(file.path());
      const std::string xml = to_simgrid_xml(topology);
      EXPECT_EQ(errors_in(xml), "") << file;
      EXPECT_EQ(outline(parse(xml, "f")), outline(topology)) << file;
    }
  }
}

TEST(Formats, NamesThatNoOutputCouldHoldAreRefused) {
  for (const std::string& name :
       {std::string("a\0b", 3), std::string("a\nb"), std::string("a\x1b")}) {
    EXPECT_TRUE(contains(errors_in("digraph {\n\"" + name + "\" -> s }"), "f:2: the name 'a?"));
    EXPECT_TRUE(
        contains(errors_in("Ca 1 \"H\"\nSwitch 8 \"" + name.substr(0, 1) + "\x01\""), "control"));
  }
  EXPECT_TRUE(contains(errors_in("SwitchName=s\x01 Nodes=a"), "control character"));
  EXPECT_TRUE(contains(errors_in("a\ncaf\xe9\n"), "f:2: the name 'caf' is not UTF-8"));
  EXPECT_TRUE(contains(errors_in(platform_text("<zone id='z' routing='Full'>"
                                               "<host id='a&#10;b' speed='1f'/></zone>")),
                       "f:4: the name 'a?b'"));
  EXPECT_EQ(errors_in("a\ncafé\n"), "");
}

TEST(Formats, EveryKindOfNameInXmlMustBeUtf8) {
  for (const std::string element : {"<zone id='caf\xe9' routing='Full'/>", "<router id='caf\xe9'/>",
                                    "<link id='caf\xe9' bandwidth='1Gbps' latency='0'/>"}) {
    const std::string zone = "<zone id='z' routing='Full'><host id='a' speed='1f'/>" + element;
    EXPECT_TRUE(
        contains(errors_in(platform_text(zone + "</zone>")), "f:4: the name 'caf' is not UTF-8"));
  }
}

TEST(Formats, OddNamesComeBackFromXml) {
  const Topology tree = parse(R"(digraph {
    {"<script>" "a \"b\" 'c'" "=1&amp;"} -> "mpitwin:links"; {"s:router" x} -> s; {y z} -> "s:hub"
    {"mpitwin:links" s "s:hub"} -> "mpitwin:platform" })",
                              "f");
  const std::string xml = to_simgrid_xml(tree);
  EXPECT_FALSE(contains(xml, "<script"));
  EXPECT_EQ(outline(parse(xml, "f")), outline(tree));
}

TEST(Formats, ValuesOfSomeCablesSurviveBesideAssumedOnes) {
  const Topology mixed =
      parse(R"(digraph { {a b} -> l; l -> top [bandwidth="8Gbps"]; c -> top })", "f");
  for (const Format format : {Format::dot, Format::simgrid_xml}) {
    const Topology again = parse(to_text(mixed, format), "f");
    EXPECT_EQ(uplink_of(again, "l").bandwidth, 1e9);
    EXPECT_FALSE(has_assumed_bandwidth(again, uplink_of(again, "l")));
    EXPECT_TRUE(has_assumed_latency(again, uplink_of(again, "l")));
    EXPECT_TRUE(has_assumed_bandwidth(again, uplink_of(again, "a")));
  }
}

TEST(Formats, AFileOfAnotherKindOrCutOffSaysSo) {
  EXPECT_TRUE(contains(errors_in(R"({"archive": "<platform"})"), "this is JSON"));
  EXPECT_TRUE(contains(errors_in(to_simgrid_xml(flat(2)).substr(0, 300)), "cut off"));
}

}  // namespace
}  // namespace mpitwin::topology
