#include "mpitwin/base/text.hpp"

#include <gmock/gmock.h>

#include "mpitwin/base/random.hpp"
#include "mpitwin/base/tabular.hpp"

namespace mpitwin {
namespace {

TEST(Text, LinesEndInAnyConvention) {
  EXPECT_THAT(lines_of("a\r\n\r\nb\rc\nd"), testing::ElementsAre("a", "", "b", "c", "d"));
}

TEST(Text, SplitKeepsEmptyFieldsAndWordsDoNot) {
  EXPECT_THAT(split(" a ,, b", ','), testing::ElementsAre("a", "", "b"));
  EXPECT_THAT(words_of(" a \t b "), testing::ElementsAre("a", "b"));
}

TEST(Text, ANumberIsTheWholeTextAndFinite) {
  EXPECT_EQ(parse_number("+1.5e3"), 1500);
  for (const char* bad : {"", "1,5", "1.5x", "nan", "inf", "1e999", "+-1"})
    EXPECT_FALSE(parse_number(bad)) << bad;
  EXPECT_FALSE(parse_integer("99999999999999999999"));
}

TEST(Text, NearestFindsTheMisspeltWord) {
  EXPECT_EQ(nearest("Szies", {"seed", "sizes", "pair"}), "sizes");
}

TEST(Text, AnyBytesSurvivePercentEncodingAsOnePlainWord) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string text(random.below(20), ' ');
    for (char& c : text) c = static_cast<char>(random.below(256));
    EXPECT_EQ(percent_decode(percent_encode(text)), text);
    EXPECT_EQ(percent_encode(text).find_first_of(" \n'\"$;`-"), std::string::npos);
  }
}

TEST(Csv, TextStaysText) {
  EXPECT_EQ(to_csv({{"=cmd()", "a,\"b\"", "-1.5", "@x"}}), "'=cmd(),\"a,\"\"b\"\"\",-1.5,'@x\n");
}

}  // namespace
}  // namespace mpitwin
