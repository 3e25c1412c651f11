
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/reshape.hpp"
#include "mpitwin/topology/write.hpp"
#include "topology/helpers.hpp"

namespace mpitwin::topology {
namespace {

TEST(Topology, FindsHostsByShortOrQualifiedName) {
  const Topology hosts = parse("n1.a.org\nn2.a.org\nn2.b.org\nn3\nn30\n10.0.0.1\n", "f");
  EXPECT_EQ(hosts.find_host("N1"), 0);
  EXPECT_EQ(hosts.find_host("n3.c.org"), 3);
  EXPECT_EQ(hosts.find_host("n2.b"), 2);
  for (const char* name : {"n2", "n1.b.org", "n", "10", "10.0.0.2"})
    EXPECT_EQ(hosts.find_host(name), std::nullopt) << name;
}

TEST(Hierarchy, WalksATreeOfUnequalDepth) {
  const Topology tree = parse("digraph { {a b} -> leaf; {leaf c} -> pod; {pod d} -> core }", "f");
  const Hierarchy hierarchy(tree);
  const auto common = [&](const char* a, const char* b) {
    return tree.switch_at(hierarchy.lowest_common_switch(tree.host_named(a), tree.host_named(b)))
        .name;
  };
  EXPECT_EQ(common("a", "b") + common("c", "a") + common("b", "d"), "leafpodcore");
  const SwitchId pod = tree.switch_named("pod");
  EXPECT_EQ(hierarchy.depth(hierarchy.leaf_of(0)), 2);
  EXPECT_EQ(hierarchy.height(Hierarchy::root), 2);
  EXPECT_EQ(hierarchy.hosts_under(pod), (std::vector{2, 0, 1}));
  EXPECT_EQ(hierarchy.child_towards(Hierarchy::root, 0), pod);
  EXPECT_FALSE(hierarchy.is_under(3, pod));
}

TEST(Generate, RefusesWhatCannotBeBuilt) {
  EXPECT_THROW(flat(0), InputError);
  EXPECT_THROW(racks(100000, 100000), InputError);
  EXPECT_THROW(torus({1000, 1000, 1000, 1000}), InputError);
  EXPECT_THROW(fat_tree({{2, 100000, 100000}}), InputError);
  EXPECT_THROW(dragonfly({.groups = 3, .routers = 2}), InputError);
}

TEST(Reshape, AFatTreeFoldsIntoATreeOfTheSameCapacity) {
  const Topology fat = fat_tree({{4, 1, 1}, {2, 2, 1}, {2, 2, 3}}, {.link = {1e9, 1e-6}});
  const Topology tree = as_tree(fat);
  EXPECT_TRUE(tree.is_tree());
  EXPECT_EQ(uplink_of(tree, "fat_tree-level1-0").bandwidth, 2e9);
  EXPECT_EQ(uplink_of(tree, "fat_tree-level2-1").bandwidth, 12e9);
  expect_same_times(fat, tree);
}

TEST(Reshape, ResizingCopiesLinksAndProps) {
  Topology two = racks(2, 2, {.link = {1e9, 1e-6}}, {3e9, 2e-6});
  two.props["twin"] = "x";
  two.switch_at(1).props["table"] = "y";
  const Topology three = resized(two, 3, 3);
  EXPECT_EQ(outline(three),
            "core(rack-0(node-0 node-1 node-4) rack-1(node-2 node-3 node-5) rack-2(node-6 node-7 "
            "node-8))");
  EXPECT_EQ(three.props, two.props);
  EXPECT_EQ(three.switch_at(3).props, two.switch_at(1).props);
  EXPECT_EQ(uplink_of(three, "rack-2").bandwidth, 3e9);
  EXPECT_EQ(links_between(three, "node-4", "node-8"),
            "node-4-link rack-0-uplink rack-2-uplinkv node-8-linkv");
  EXPECT_EQ(errors_in(to_simgrid_xml(three)), "");
  EXPECT_EQ(outline(resized(two, 1, 1)), "core(rack-0(node-0))");
  EXPECT_EQ(resized(flat(2), {}, 5).hosts().size(), 5U);
  EXPECT_THROW(resized(flat(2), 2, {}), InputError);
  EXPECT_THROW(resized(torus({2, 2}), 2, {}), InputError);
}

}  // namespace
}  // namespace mpitwin::topology
