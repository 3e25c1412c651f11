#include "mpitwin/analysis/pair_tables/pair_table.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "support/files.hpp"

namespace mpitwin::pair_tables {
namespace {

using test::contains;

/// Such as "a>b 1.5us, a>b 900MB/s", sorted.
std::string values_in(const std::string& text, const Options& options = {},
                      const std::string& file = "f") {
  const PairTable table = read(text, file, options);
  std::vector<std::string> all;
  const auto add = [&](const std::vector<PairValue>& values, double scale, const char* unit) {
    for (const auto& [from, to, value] : values)
      all.push_back(fmt::format("{}>{} {:.6g}{}", table.hosts[at(from)], table.hosts[at(to)],
                                value * scale, unit));
  };
  add(table.latencies, 1e6, "us");
  add(table.bandwidths, 1e-6, "MB/s");
  std::ranges::sort(all);
  return join(all, ", ");
}

std::string why_refused(const std::string& text, const Options& options = {}) {
  return test::refusal([&] { read(text, "f", options); });
}

TEST(PairTables, HeadingsGiveQuantityAndUnit) {
  for (const char* text : {"src,dst,lat(us),bandwidth((Mbytes/sec)\na,b,1.5,1000 \n",
                           "# source destination latency (ns) bw [Gb/s]\na  b  1500  8\n",
                           "From;To;RTT (ms);Throughput GB/s\r\na;b;0,003;1\r\n",
                           (",dst_rank,dst_host,src_rank,src_host,bw_gbps,lat_min_us,lat_avg_us,"
                            "lat_std_us\n0,1,b,0,a,8,1,1.5,0.2\n"),
                           "time\tnode1\tnode2\tlatency_us\tmb_per_s\n17\ta\tb\t1.5\t1000\n",
                           "src,dst,bytes,time_us\na,b,8,1.5\na,b,64,2\na,b,1000000,1000\n",
                           "src dst latency_us\na b 1.5\n\nsrc dst MB/s\na b 1000\n"})
    EXPECT_EQ(values_in(text), "a>b 1.5us, a>b 1000MB/s") << text;
}

TEST(PairTables, WhatCannotBePlacedGetsAQuestion) {
  const std::string bare = "0,1,1.5,900\n0,2,2.5,800\n1,2,3.5,700\n1,0,4.5,600\n";
  EXPECT_TRUE(contains(why_refused(bare), "f:1: are these values latencies or bandwidths?"));
  EXPECT_TRUE(
      contains(values_in(bare, {.units = {"us,MB/s"}}), "0>1 1.5us, 0>1 900MB/s, 0>2 2.5us"));
  EXPECT_EQ(values_in("x,y,lat_us\na,b,1\na,c,2\n"), "a>b 1us, a>c 2us");
  EXPECT_TRUE(contains(why_refused("src,dst,value\na,b,2\n"), "latencies or bandwidths?"));
  EXPECT_EQ(values_in("src,dst,value\na,b,2\n", {}, "runs/latency_ms.csv"), "a>b 2000us");

  const std::string two = "src,dst,ib_us,eth_us\na,b,1,9\n";
  EXPECT_TRUE(contains(why_refused(two), "'ib_us' or 'eth_us'?"));
  EXPECT_EQ(values_in(two, {.columns = {"eth_us"}}), "a>b 9us");
  EXPECT_TRUE(contains(why_refused(two, {.columns = {"opa_us"}}), "--column takes"));
  EXPECT_TRUE(read("src,dst,latency\na,b,2\n", "f").has_assumed_unit);
  EXPECT_EQ(values_in("src,dst,latency\na,b,2\n", {.units = {"ns"}}), "a>b 0.002us");
}

TEST(PairTables, ReadsAMatrixWithOrWithoutNames) {
  const std::string named = "a>b 1.5us, a>c 2.5us, b>a 3.5us, b>c 4.5us, c>a 5.5us, c>b 6.5us";
  for (const char* text :
       {"Latency (us)\n,a,b,c\na,,1.5,2.5\nb,3.5,,4.5\nc,5.5,6.5,\n",
        "lat_us;a;b;c\nc;5,5;6,5;0\na;0;1,5;2,5\nb;3,5;0;4,5\n",
        "Latency from to\nin us\n   a b c\na - 1.5 2.5\nb 3.5 - 4.5\nc 5.5 6.5 -\n",
        "# us\nsrc\\dst a b c\n-----\na 1.5 2.5\nb 3.5 4.5\nc 5.5 6.5\n",
        "# us\na: 0.2 1.5 2.5\nb: 3.5 0.2 4.5\nc: 5.5 6.5 0.2\n",
        "# us\na,b,c\n0,1.5,2.5\n3.5,0,4.5\n5.5,6.5,0\n"})
    EXPECT_EQ(values_in(text), named) << text;
  EXPECT_EQ(values_in("us,a,b,c,Mean\na,,1.5,2.5,2\nb,3.5,,4.5,4\nc,5.5,6.5,,6\nTotal,9,8,7,12\n"),
            named);
  const std::string numbered =
      "0>1 150MB/s, 0>2 250MB/s, 1>0 350MB/s, 1>2 450MB/s, 2>0 550MB/s, 2>1 650MB/s";
  for (const char* text :
       {"0 150 250\n350 0 450\n550 650 0\n", "rank 0 1 2\n0 0 150 250\n1 350 0 450\n2 550 650 0\n",
        ",0,1,2\n0,nan,150,250\n1,350,nan,450\n2,550,650,nan\n"})
    EXPECT_EQ(values_in(text, {.units = {"MB/s"}}), numbered) << text;
  EXPECT_EQ(values_in("us,a,b,c\na,,1,2\nb,,,3\nc,,,\n\nGB/s,a,b,c\na,,,\nb,4,,\nc,5,6,\n"),
            "a>b 1us, a>c 2us, b>a 4000MB/s, b>c 3us, c>a 5000MB/s, c>b 6000MB/s");
}

TEST(PairTables, NamesEachFaultAndItsLine) {
  const std::string rows = "src,dst,lat_us\na,b,1\na,c,2\n";
  EXPECT_TRUE(contains(why_refused(rows + "b,c,fast\n"), "f:4: 'fast' is not a number"));
  EXPECT_TRUE(contains(why_refused(rows + "b,c,1,2\n"), "f:4: 4 cells"));
  EXPECT_TRUE(
      contains(read(rows + "b,c,timeout\nc,b,0\n", "f").remarks.at(0), "f:4: a value is missing"));
  EXPECT_TRUE(contains(why_refused("us a b c d\na 1 2 3\nb 4 5\nc 6\n"), "f:3: 2 values"));
  EXPECT_TRUE(
      contains(why_refused("us,a,b,c,d\na,,1,2,3\nb,4,,5,6\n"), "f:3: a matrix of 4 hosts ends"));
  EXPECT_TRUE(
      contains(why_refused("# Size Latency (us)\n1 1.5\n2 1.6\n4 1.7\n"), "neither a result nor"));
  EXPECT_TRUE(contains(why_refused("src,dst,us,MB/s\na,b,#REF!,9\na,c,1,9\n"), "f:2: '#REF!'"));
  EXPECT_TRUE(contains(why_refused("us,a,b,c\na,,1,2\nb,about 3,,4\nc,5,6,\n"), "f:3: 'about 3'"));
  std::string many = rows;
  for (int host = 0; host < most_hosts; ++host) many += fmt::format("a,n{},1\n", host);
  EXPECT_TRUE(contains(why_refused(many), "at most 16384 hosts"));
}

TEST(PairTables, LabelsBannersAndALateHeadingChangeNothing) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const char gap = seed % 2 == 0 ? ',' : ' ';
    std::vector<std::string> lines{fmt::format("src{0}dst{0}lat(us)", gap)};
    for (int pair = 0; pair < 16; ++pair)
      lines.push_back(fmt::format("n{1}{0}n{2}{0}{3}.5", gap, pair / 4, pair % 4, pair));
    const std::string clean = join(lines, "\n") + "\n";
    const auto somewhere = [&] { return lines.begin() + static_cast<int>(random.next() % 16); };
    std::iter_swap(lines.begin(), somewhere());
    lines.insert(somewhere(), "warning: no memory, retrying");
    lines.insert(lines.begin(), "Nodes allocated: 4");
    lines.insert(lines.end(),
                 {fmt::format("JobID{0}State{0}CPUs", gap), fmt::format("77{0}DONE{0}256", gap)});
    std::string log;
    for (const std::string& line : lines)
      log += std::array{"", "0: ", "[1,0]<stdout>:", "2025-03-04T10:00:00 "}[seed / 2 % 4] + line +
             "\r\n";
    EXPECT_EQ(values_in(log), values_in(clean)) << log;
  }
}

}  // namespace
}  // namespace mpitwin::pair_tables
