#include <fmt/core.h>
#include <rapidcheck/gtest.h>

#include "results/import/imported.hpp"

namespace mpitwin::importers {
namespace {

using test::contains;

TEST(Table, IsTheSameHoweverItWasSaved) {
  for (const std::string text : {
           "bytes,time_us\n8,1.5\n2048,1250.25\n",
           "My run 3\r\n\r\nBYTES;Time (µs)\r\n8;1,5\r\n;\r\n2048;1250,25\r\n",
           "size;time [us]\n8;1,5\n2.048;1.250,25",
           "\"size\",\"latency (us)\"\n\"8\",\"1.5\"\n\"2,048\",\"1,250.25\"\n",
           "# Size   One-way time (us)\n8   1.5\n2048   1250.25\n",
           "size\ttime_ms\n8\t0.0015\n2048\t1.25025\n",
           "| size | usec |\n|---|---|\n| 8 | 1.5 |\n| 2048 | 1250.25 |\n",
           "8 B 1.5 us\n2 KiB 1.25025 ms\n",
           "8B,1.5us\n2KiB,1.25025ms\n",
           "seconds,bytes\n1.5e-6,8\n1.25025e-3,2048\n",
           ",size,time_us\n0,8,1.5\n1,2048,1250.25\n",
           "bytes,MB/s,round_trip_us\n8,5.3,3\n2048,1.6,2500.5\n",
           "bytes min_us median_us max_us\n8 1 1.5 2\n2048 1000 1250.25 2000\n",
           "8 0.0000015\n2048 0.00125025\n",
           "BYTES;TIME (\u039CS)\n8;1,5\n2048;1250,25\n",
           "\"bytes time_us\"\n\"8 1.5\"\n\"2048 1250.25\"\n",
           "run,bytes,time_ns,count\n1,8,1500,100\n,2048,1250250,100\n",
           "run\tbytes\ttime_ns\tcount\n\t8\t1500\t100\n1\t2048\t1250250\t100\n",
           "\t8\t0.0000015\n\t2048\t0.00125025\n",
           "ranks,bytes,time_us\n2.0,8,1.5\n2E+00,2048,1250.25\n",
       }) {
    const auto result = import_text(text, "f");
    EXPECT_EQ(result.series.size(), 2) << text;
    EXPECT_EQ(micros(result, one_way(8)), 1.5) << text;
    EXPECT_EQ(micros(result, one_way(2048)), 1250.25) << text;
    EXPECT_EQ(warnings_of(result), "") << text;
  }
}

TEST(Table, WhatItCannotSayTakesAFlag) {
  EXPECT_TRUE(contains(why_refused("size,time\n8,1.5\n"), "--unit"));
  EXPECT_EQ(micros(import_text("size,time\n8,1.5\n", "f", {.unit = "ms", .round_trip = true}),
                   one_way(8)),
            750);
  EXPECT_TRUE(contains(why_refused("size,time (\xb5s)\n8,1.5\n"), "--unit")) << "Latin-1";
  EXPECT_TRUE(contains(why_refused("size,put_us,get_us\n8,1,2\n"), "--column"));
  EXPECT_EQ(
      micros(import_text("size,put_us,get_us\n8,1,2\n", "f", {.column = "get_us"}), one_way(8)), 2);
  EXPECT_TRUE(contains(why_refused("size,MB/s\n8,1.5\n", {.unit = "us"}), "--column"));
  EXPECT_TRUE(contains(why_refused("# Size   Avg Latency(us)\n8   1.50\n"), "--pattern"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n", {.ranks = 8}), "--pattern"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n", {.pattern = "ring"}), "--ranks"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n", {.format = "osu"}), "--format table"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n", {.unit = "hours"}), "--unit"));
}

TEST(Table, ABadCellIsRefusedWithItsLine) {
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n16,fast\n"), "in.txt:3: 'fast'"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n16,-2\n"), "in.txt:3: '-2'"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n16K,2\n"), "in.txt:3: '16K'"));
  EXPECT_TRUE(contains(why_refused("size,us\n8.5,1\n"), "in.txt:2: '8.5'"));
  EXPECT_TRUE(contains(why_refused("size,us\n8,1\n16,2,5\n"), "3 columns"));
  EXPECT_TRUE(contains(why_refused("size;us\n8;1,250\n"), "may mean"));
  EXPECT_TRUE(contains(why_refused("size (KB),us\n8,1\n"), "KiB"));
  EXPECT_TRUE(contains(why_refused("hello\n"), "known format"));
  EXPECT_TRUE(contains(why_refused("\n"), "is empty"));
  EXPECT_TRUE(contains(why_refused("pattern,np,size,us\nring,many,8,1\n", {.ranks = 4}),
                       "in.txt:2: 'many'"));
}

TEST(Table, NoRowIsLostInSilence) {
  EXPECT_TRUE(contains(warnings_of(import_text("size,us\nn/a,1\n8,2\n", "f")), "f:2:"));
  EXPECT_TRUE(contains(warnings_of(import_text("size,us\n8,2\n8,NaN\n", "f")), "f:3:"));
  EXPECT_TRUE(contains(warnings_of(import_text("size,s\n8,2.5e-06\n8,2.7", "f")), "cut off"));
  EXPECT_TRUE(contains(warnings_of(import_text("size,us,lib\n8,2,a\n8,3,b\n", "f")), "pooled"));
  EXPECT_TRUE(
      contains(warnings_of(import_text("size;us\n8;2\n2\u00A0048;1\u00A0250\n", "f")), "f:3:"));
  EXPECT_TRUE(contains(
      warnings_of(import_text("pattern,np,size,us\nring,4,8,NaN\nring,4,9,1\n", "f")), "f:2:"));
  EXPECT_TRUE(contains(
      warnings_of(import_text("pattern,np,size,us\nring,4,8,1\nTotal,4,8,1\n", "f")), "sums up"));
  EXPECT_EQ(import_text("part,size,us\ntotal,8,1\nsum,9,1\n", "f").series.size(), 2);
  EXPECT_EQ(warnings_of(import_text("8 0.0000015\n2048 0.00125", "f")), "") << "it is not cut off";
}

TEST(Table, LabelColumnsTellSeriesAndLaunchesApart) {
  const auto result = import_text(
      "pattern,ranks,run,bytes,time_us\nBcast,4,1,8,1\nBcast,8,1,8,2\nring,8,1,8,3\nring,8,2,8,5\n"
      "ring,8,1,8,4\nring,\"1,024\",1,8,0.5\n",
      "f");
  EXPECT_EQ(micros(result, completion("broadcast", 8, 8)), 2);
  EXPECT_EQ(micros(result, completion("ring", 8, 8)), 4);
  EXPECT_EQ(result.find(completion("ring", 8, 8))->launches.size(), 2);
  EXPECT_EQ(micros(result, completion("ring", 1024, 8)), 0.5);
}

RC_GTEST_PROP(Table, KeepsEverySample, ()) {
  const auto separator = *rc::gen::element<std::string>(",", ";", "\t", " ", ", ", "    ");
  const auto end = *rc::gen::element<std::string>("\n", "\r\n", "\n\n");
  const auto nanoseconds =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 9'999'999)));
  std::string text = "bytes" + separator + "time_us" + end;
  double sum = 0;
  for (const int time : nanoseconds) {
    text += fmt::format("512{}{}{}", separator, time / 1e3, end);
    sum += time;
  }
  const stats::Histogram read = import_text(text, "f").series.at(0).merged();
  RC_ASSERT(read.count() == nanoseconds.size());
  RC_ASSERT(std::abs(read.mean() * 1e9 * static_cast<double>(read.count()) / sum - 1) < 1e-9);
}

}  // namespace
}  // namespace mpitwin::importers
