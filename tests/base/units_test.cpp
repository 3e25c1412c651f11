#include "mpitwin/base/units.hpp"

#include <gtest/gtest.h>

namespace mpitwin {
namespace {

TEST(Units, SizesAreBinaryOrDecimalAsWritten) {
  EXPECT_EQ(parse_bytes("16KiB"), 16384U);
  EXPECT_EQ(parse_bytes(" 1.5 mb "), 1500000U);
  for (const char* bad : {"16K", "-1", "0.5", "KiB", "1e30"}) EXPECT_FALSE(parse_bytes(bad)) << bad;
}

TEST(Units, RatesTellBitsFromBytes) {
  EXPECT_EQ(parse_rate("200Mbit/s"), 25e6);
  EXPECT_EQ(parse_rate("10Gbps"), 1.25e9);
  EXPECT_EQ(parse_rate("10GBps"), 1e10);
  EXPECT_FALSE(parse_rate("10"));
}

TEST(Units, TimesNeedAUnit) {
  EXPECT_DOUBLE_EQ(parse_seconds("1.5 ms").value(), 1.5e-3);
  EXPECT_EQ(parse_seconds("5us"), 5e-6) << "so that it is written back as 5us";
  EXPECT_FALSE(parse_seconds("3"));
  EXPECT_FALSE(parse_seconds("1e308h") || parse_rate("1e308Tbps")) << "they overflow";
}

TEST(Units, NeighbouringSizesPrintDifferently) {
  EXPECT_EQ(format_bytes(2048), "2 KiB");
  EXPECT_EQ(format_bytes(2049), "2049 B");
  EXPECT_EQ(format_seconds(7.451e-6), "7.45 us");
  EXPECT_EQ(format_seconds(0.9999e-3), "1 ms");
  EXPECT_EQ(format_seconds(2.78e-17), "0 s");
}

}  // namespace
}  // namespace mpitwin
