// diagnosis_cluster mixed|links healthy|faulty SEED
// Draws one cluster of a study (see `run`), and writes into the current directory:
//   real.xml, hosts   the cluster as it is, for the simulator
//   faults            those that faults.cpp plants
//   scenario.toml     for the kernel, with the platform that it is told of
//   options           for `mpitwin diagnose`, one a line
//   culprits          the headlines that it should print
#include <fmt/core.h>

#include "mpitwin/base/files.hpp"
#include "mpitwin/topology/write.hpp"
#include "saboteur.hpp"

namespace mpitwin::validation {
namespace {

template <class Lines>
void write_lines(const std::string& path, const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  write_file(path, text);
}

void write_cluster(bool is_mixed, bool is_faulty, std::uint64_t seed) {
  Random random(seed, (is_mixed ? 0 : 2) + (is_faulty ? 1 : 0));
  Blueprint blueprint = draw_blueprint(random);
  // A third are described by a topology.conf, which rates no link.
  const std::size_t third = random.below(3);
  const std::string description = third == 0 ? "topology.conf" : "declared.xml";
  write_file(description, topology::to_text(build(blueprint), topology::format_for(description)));

  Saboteur saboteur(blueprint, random);
  for (std::size_t faults = is_faulty ? 1 + random.below(2) : 0; faults > 0; --faults)
    is_mixed ? saboteur.plant_any() : saboteur.plant_in_link();
  topology::Topology real = build(blueprint);
  saboteur.slow_links(real);
  vary_links(real, is_mixed ? 0.025 : 0.05, random);
  if (is_mixed) add_message_noise(real, blueprint, 0.05);

  std::vector<std::string> hosts;
  for (const topology::Host& host : real.hosts()) hosts.push_back(host.name);
  write_file("real.xml", topology::to_simgrid_xml(real));
  write_lines("hosts", hosts);
  write_file("faults", saboteur.rank_faults);
  write_file("scenario.toml",
             fmt::format("platform = \"{}\"\nseed = {}\n[[kernel]]\nname = \"pair_latency\"\n"
                         "repetitions = 4\ncheck_size = \"3KiB\"\n",
                         is_mixed ? description : "real.xml", seed));
  write_file("options", is_mixed || third == 2 ? "" : "--topology\n" + description + '\n');
  write_lines("culprits", saboteur.culprits);
}

}  // namespace
}  // namespace mpitwin::validation

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  mpitwin::validation::write_cluster(arguments.at(0) == "mixed", arguments.at(1) == "faulty",
                                     std::stoull(arguments.at(2)));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "usage: diagnosis_cluster mixed|links healthy|faulty SEED ({})\n",
             error.what());
  return 2;
}
