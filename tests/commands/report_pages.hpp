#pragma once

#include <map>
#include <string>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "support/commands.hpp"

namespace mpitwin::test {

/// A page, and the same run's numbers as CSV and as the terminal had them.
struct ReportPage {
  std::string html;
  std::string csv;
  std::string output;
};

/// A simulated page of each kind, made once.
class ReportPages {
 public:
  static const std::map<std::string, ReportPage>& all() {
    static const ReportPages made;
    return made.pages_;
  }

 private:
  ReportPages() {
    for (const char* name : {"collectives", "congestion", "elastic", "multicast", "slow_host"})
      add_run(name, {"run", source_path(std::string("scenarios/") + name + ".toml")});
    add_run("many_hosts", {"run",
                           scratch_.write("s.toml",
                                          "[[fault]]\nhost = \"n7\"\nslowdown = 4\n[[kernel]]\n"
                                          "name = \"pair_latency\"\nsizes = [8, \"256KiB\"]\n"
                                          "repetitions = 3\n"),
                           "--platform", scratch_.write("p.xml", plain_platform(40))});
    add_run("replay", {"replay", source_path("tests/samples/trace_v1"), "--launches", "1",
                       "--platform", source_path("platforms/dragonfly.xml")});
    add_validation();
    add_tuning();
    add_sweep();
  }

  static std::string output_of(const std::vector<std::string>& words, int status = 0) {
    const process::Captured command = mpitwin(words);
    if (!exits(command, status)) throw RunError(command.errors);
    return command.output;
  }

  void add_run(const std::string& kind, std::vector<std::string> words) {
    const std::string result = scratch_.path(kind + ".json");
    words.insert(words.end(), {"--out", result});
    const std::string output = output_of(words);
    output_of({"report", result, "--out", page_});
    pages_[kind] = {read_file(page_), output_of({"show", result, "--csv"}), output};
  }

  /// The collectives against a twin that knows nothing of their platform's uplinks.
  void add_validation() {
    const std::string twin = scratch_.path("twin.xml");
    const std::string pings = scratch_.path("pings.json");
    output_of({"run", source_path("scenarios/ping_pong.toml"), "--out", pings});
    output_of({"calibrate", pings, "--hosts", "8", "--out", twin});
    const std::string csv = output_of({"validate", scratch_.path("collectives.json"), "--platform",
                                       twin, "--csv", "--html", page_},
                                      1);
    pages_["validation"] = {read_file(page_), csv};
  }

  void add_tuning() {
    const std::string csv = scratch_.path("tuning.csv");
    output_of({"tune", "--platform", scratch_.path("twin.xml"), "--ranks", "8", "--set",
               "patterns=broadcast", "--set", "sizes=64KiB,1MiB", "--out", scratch_.path("rules"),
               "--report", page_, "--csv", csv});
    pages_["tuning"] = {read_file(page_), read_file(csv)};
  }

  void add_sweep() {
    const std::string directory = scratch_.path("sweep");
    output_of({"sweep", source_path("scenarios/what_if.toml"), "--launches", "1", "--vary",
               "uplink.bandwidth=0.5x,1x,4x", "--vary", "ranks=8,99", "--out", directory},
              3);
    output_of({"report", directory, "--out", page_});
    pages_["sweep"] = {read_file(page_), read_file(directory + "/sweep.csv")};
  }

  Scratch scratch_;
  std::string page_ = scratch_.path("page.html");
  std::map<std::string, ReportPage> pages_;
};

}  // namespace mpitwin::test
