#include <gtest/gtest.h>

#include "mpitwin/results/rows.hpp"

namespace mpitwin::results {
namespace {

Table stored_flows() { return table_of<FlowsRow>({{"uplink", "a", 4, 64}, {"host", "b", 2, 8}}); }

TEST(TypedTable, StoresColumnsByName) {
  const Table table = stored_flows();
  EXPECT_EQ(table.kernel, "saturation");
  EXPECT_EQ(table.name, "flows");
  EXPECT_EQ(table.numbers.at("flows"), (std::vector<double>{4, 2}));
  EXPECT_EQ(table.texts.at("level"), (std::vector<std::string>{"a", "b"}));
  const auto rows = rows_of<FlowsRow>(Result{.tables = {table, {"saturation", "other"}, table}});
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[3].variant, "host");
  EXPECT_EQ(rows[3].message_bytes, 8U);
}

TEST(TypedTable, DoesWithoutOptionalColumnsAlone) {
  Table table = stored_flows();
  table.numbers.erase("message_bytes");
  EXPECT_EQ(rows_of<FlowsRow>(table).front().flows, 4);
  table.texts.erase("level");
  EXPECT_THROW(rows_of<FlowsRow>(table), InputError);
}

TEST(TypedTable, RefusesACountThatIsNone) {
  for (const double count : {-1.0, 0.5, 2147483648.0, std::nan("")}) {
    Table table = stored_flows();
    table.numbers["flows"][1] = count;
    EXPECT_THROW(rows_of<FlowsRow>(table), InputError) << count;
  }
}

}  // namespace
}  // namespace mpitwin::results
