#include <unistd.h>

#include "mpitwin/base/files.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {
namespace {

/// Hovers and saves as a reader would, and leaves what it saw in the page.
constexpr std::string_view reader_script = R"js(<script>
const seen = [];
const hover = (target, across, down) => {
  const box = target.getBoundingClientRect();
  target.dispatchEvent(new MouseEvent('mousemove', {bubbles: true,
    clientX: box.left + across * box.width, clientY: box.top + down * box.height}));
  seen.push('hover=' + document.getElementById('tip').textContent);
};
hover(document.querySelector('image'), 7.5 / 40, 2.5 / 40);
hover(document.querySelector('g[fill-opacity] > path > title').parentNode, 0.5, 0.5);

const saved = [];
URL.createObjectURL = blob => { saved.push(blob); return '#'; };
HTMLAnchorElement.prototype.click = () => {};
document.querySelectorAll('figure button').forEach(button => button.click());
const picture = new Image();
picture.src = document.querySelector('image').getAttribute('href');
picture.onload = async () => {
  const texts = await Promise.all(saved.map(blob => blob.text()));
  const valid = texts.filter(text => !new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('parsererror'));
  seen.push('saved all=' + (valid.length === document.querySelectorAll('figure').length),
            'pixels=' + picture.width, 'requests=' + performance.getEntriesByType('resource').length);
  document.body.textContent = seen.join('|');
};
</script>)js";

process::Captured open_in_chromium(const Scratch& scratch, const std::string& page) {
  std::vector<std::string> arguments{"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--user-data-dir=" + scratch.path("profile"),
                                     "--enable-logging=stderr",
                                     "--virtual-time-budget=5000",
                                     "--dump-dom",
                                     "file://" + page};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  return process::capture({arguments}, 120);
}

TEST(ReportInBrowser, HoversSavesAndAsksTheNetworkForNothing) {
  REQUIRE_SIMGRID();
  if (!process::find_on_path("chromium")) GTEST_SKIP() << "chromium is not installed";
  const Scratch scratch;
  const std::string scenario = scratch.write(
      "s.toml",
      "[[fault]]\nhost = \"n7\"\nslowdown = 4\n"
      "[[kernel]]\nname = \"pair_latency\"\nsizes = [8, \"256KiB\"]\nrepetitions = 3\n");
  const std::string result = scratch.path("pairs.json");
  ASSERT_TRUE(exits(mpitwin({"run", scenario, "--platform",
                             scratch.write("p.xml", plain_platform(40)), "--out", result}),
                    0));
  ASSERT_TRUE(exits(mpitwin({"report", result, "--out", scratch.path("report.html")}), 0));
  const std::string page = read_file(scratch.path("report.html"));
  EXPECT_TRUE(contains(page, "One fault was found: slow host n7."));

  const auto browser =
      open_in_chromium(scratch, scratch.write("read.html", page + std::string(reader_script)));
  ASSERT_TRUE(exits(browser, 0));
  EXPECT_TRUE(contains(browser.output, "hover=n2 and n7: about 20"));
  EXPECT_TRUE(contains(browser.output, "hover=off_node, mpi, 40 ranks, 8 B: 20 µs"));
  EXPECT_TRUE(contains(browser.output, "saved all=true|pixels=40|requests=0"));
  EXPECT_FALSE(contains(browser.errors, "CONSOLE"));
}

}  // namespace
}  // namespace mpitwin::test
