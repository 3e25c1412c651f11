#include "mpitwin/scenario/scenario.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace mpitwin::scenario {
namespace {

using test::contains;

const std::string two_kernels = R"(platform = "../platforms/a b.xml"
ranks = 8
[[fault]]
uplink = "rack-1"
slowdown = 4
[[kernel]]
name = "ping_pong"
sizes = [8, "16KiB"]
[[kernel]]
name = "collective"
note = "say \"hi\" <script>"
)";

std::string refusal_of(const std::string& toml, const std::vector<std::string>& overrides = {}) {
  return test::refusal([&] { parse(toml, "s.toml", overrides); });
}

std::vector<Bytes> sizes_of(const KernelRequest& kernel) {
  return Keys(kernel.settings).sizes("sizes", {}, GiB);
}

TEST(Scenario, ReadsKeysFaultsAndKernels) {
  const Scenario scenario = parse(two_kernels, "/studies/one/s.toml");
  EXPECT_EQ(scenario.platform, "/studies/platforms/a b.xml");
  EXPECT_EQ(scenario.ranks, 8);
  EXPECT_EQ(scenario.faults.at(0).target, Fault::Target::uplink);
  EXPECT_EQ(scenario.faults.at(0).slowdown, 4);
  EXPECT_THAT(sizes_of(scenario.kernels.at(0)), testing::ElementsAre(8, 16384));
}

TEST(Scenario, LetterCaseAndLineEndsDoNotMatter) {
  EXPECT_EQ(to_toml(parse("RANKS = 2\r\n\r\n[[Kernel]]\r\nName = \"Ping_Pong\"\r\n", "s.toml")),
            to_toml(parse("ranks = 2\n[[kernel]]\nname = \"ping_pong\"\n", "s.toml")));
}

TEST(Scenario, WrittenTextReadsBackTheSame) {
  const std::string written = to_toml(parse(two_kernels, "/s/s.toml"));
  EXPECT_EQ(to_toml(parse(written, "/elsewhere/t.toml")), written);
  EXPECT_EQ(Keys(parse(written, "t").kernels.at(1).settings).text("note", ""),
            "say \"hi\" <script>");
}

TEST(Scenario, RealNumbersOfEveryMagnitudeReadBackTheSame) {
  for (int exponent = -300; exponent <= 300; ++exponent) {
    for (const std::string digits : {"1", "-2", "0", "1.25", "3.141592653589793"}) {
      const std::string number = digits + "e" + std::to_string(exponent);
      const Scenario read = unpack(pack(parse("[[kernel]]\nname = 'k'\nx = " + number, "s.toml")));
      ASSERT_EQ(read.kernels.at(0).settings.values.at("x").items.at(0), Scalar(std::stod(number)));
    }
  }
}

TEST(Scenario, APackedOneStillNamesTheUsersLines) {
  const Scenario scenario = unpack(pack(parse(two_kernels, "my file.toml")));
  Keys keys(scenario.kernels.at(0).settings);
  keys.has("size");
  EXPECT_TRUE(contains(test::refusal([&] { keys.refuse_unknown(); }),
                       "my file.toml:8: unknown key 'sizes'; did you mean 'size'?"));
}

TEST(Scenario, OverridesReachTheTopAKernelOrAll) {
  const Scenario scenario =
      parse(two_kernels, "s.toml", {"ranks=3", "sizes=1,2KiB", "collective.sizes=[5]"});
  EXPECT_EQ(scenario.ranks, 3);
  EXPECT_THAT(sizes_of(scenario.kernels[0]), testing::ElementsAre(1, 2048));
  EXPECT_THAT(sizes_of(scenario.kernels[1]), testing::ElementsAre(5));
}

TEST(Scenario, AnEmptyPlatformIsNoneHoweverItIsGiven) {
  EXPECT_EQ(parse("platform = ''\n[[kernel]]\nname = 'k'", "/s/s.toml").platform, "");
  for (const char* setting : {"platform=", R"(platform = "")"})
    EXPECT_EQ(parse(two_kernels, "/s/s.toml", {setting}).platform, "") << setting;
}

TEST(Scenario, MistakesAreNamedWithTheirLine) {
  const std::string kernel = "[[kernel]]\nname = \"ping_pong\"\n";
  EXPECT_TRUE(contains(refusal_of("\nrnaks = 2\n" + kernel),
                       "s.toml:2: unknown key 'rnaks'; did you mean 'ranks'?"));
  EXPECT_TRUE(
      contains(refusal_of("ranks = 0\n" + kernel), "s.toml:1: 'ranks' must be a whole number"));
  EXPECT_TRUE(contains(refusal_of(kernel + "ranks = 2\n"), "s.toml:3: 'ranks' belongs above"));
  EXPECT_TRUE(contains(refusal_of("ranks = \n"), "s.toml:1: not valid TOML"));
  EXPECT_TRUE(contains(refusal_of("ranks = 2\n"), "no [[kernel]]"));
  EXPECT_TRUE(contains(refusal_of(kernel, {"multicast.chunk=1"}), "no kernel 'multicast'"));
}

TEST(Scenario, AnOverrideThatIsNotUtf8IsRefused) {
  EXPECT_TRUE(contains(refusal_of(two_kernels, {"caf\xe9=1"}), "the setting caf%E9"));
  EXPECT_TRUE(contains(refusal_of(two_kernels, {"hosts=caf\xe9"}), "is not UTF-8"));
  EXPECT_EQ(parse(two_kernels, "s.toml", {"hosts=café"}).hosts.at(0), "café");
}

TEST(Scenario, DeepNestingIsRefused) {
  std::string dotted = "a";
  for (int i = 0; i < 10000; ++i) dotted += ".a";
  EXPECT_TRUE(contains(refusal_of(dotted + " = 1"), "nests deeper"));
  EXPECT_TRUE(contains(refusal_of("a = " + std::string(10000, '[')), "s.toml:1"));
}

TEST(Scenario, DotsInCommentsAndStringsAreNoNesting) {
  const std::string dots(80, '.');
  EXPECT_EQ(parse("hosts = ['" + dots + "'] # " + dots + "\n[[kernel]]\nname = 'k'", "f").hosts[0],
            dots);
  std::string quoted = "a";
  for (int i = 0; i < 100; ++i) quoted += ".',#'";
  EXPECT_TRUE(contains(refusal_of(quoted + " = 1"), "nests deeper"));
}

}  // namespace
}  // namespace mpitwin::scenario
