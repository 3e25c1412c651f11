#include "inputs.hpp"

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/base/random.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/topology/generate.hpp"
#include "mpitwin/topology/write.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::inputs {
namespace {

constexpr int rack_size = 20;
constexpr int octaves = 23;

template <class Piece>
std::string repeated(int count, const Piece& piece) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece(i);
  return text;
}

/// 2 us and 10 GB/s, with up to 10% of noise that depends on `draw`.
double microseconds(int bytes, int draw) {
  return (2 + bytes / 1e4) * (1 + 0.1 * Random(at(bytes), at(draw)).uniform());
}

stats::Histogram samples(int bytes, int launch) {
  stats::Histogram times;
  for (int i = 0; i < 8; ++i) times.add(1e-6 * microseconds(bytes, 8 * launch + i));
  return times;
}

topology::Topology cluster(int hosts) { return topology::racks(hosts / rack_size, rack_size); }

std::vector<int> few_sizes() { return {8, 512, 4096, 65536, 1 << 20}; }

p2p_models::ClusterModel cluster_model(const topology::Topology& tree) {
  p2p_models::ClusterModel all{p2p_models::network_text(tree)};
  for (const topology::Host& host : tree.hosts()) all.hosts.push_back(host.name);
  p2p_models::PairCurves curves;
  for (const int bytes : few_sizes())
    curves.one_way.push_back({1.0 * bytes, 1e-6 * microseconds(bytes, 0)});
  for (int id = 0; id < count_of(tree.switches()); ++id) {
    all.routes.push_back(
        {tree.switch_at(id).name,
         "",
         topology::kind_of_route(tree, 0, id == 0 ? rack_size : 1),
         curves.one_way,
         {p2p_models::fit("hockney", curves), p2p_models::fit("piecewise", curves)}});
  }
  return all;
}

void add_row(results::Table& table, const std::map<std::string, std::string>& cells) {
  for (const auto& [column, text] : cells) table.texts[column].push_back(text);
}

results::Table hierarchy_table(const topology::Topology& tree) {
  results::Table table{"p2p_model", "hierarchy"};
  const auto add = [&](const auto& member, const char* kind) {
    const bool is_root = member.parent == topology::none;
    add_row(table, {{"name", member.name},
                    {"kind", kind},
                    {"parent", is_root ? "" : tree.switch_at(member.parent).name}});
  };
  for (const topology::Switch& each : tree.switches()) add(each, "switch");
  for (const topology::Host& host : tree.hosts()) add(host, "host");
  return table;
}

/// A line for each cable of racks under one spine. It gets a node's kind, name, number and port,
/// and then the other end's switch in the same way.
template <class Line>
std::string cable_listing(int hosts, const Line& line) {
  const int racks = hosts / rack_size;
  const auto leaf = [](int rack) { return fmt::format("leaf{}", rack); };
  return repeated(hosts,
                  [&](int i) {
                    return line("CA", fmt::format("n{} mlx5_0", i), racks + 2 + i, 1,
                                leaf(i / rack_size), 2 + i / rack_size, 1 + i % rack_size);
                  }) +
         repeated(racks, [&](int i) { return line("SW", leaf(i), 2 + i, 30, "spine", 1, 1 + i); });
}

}  // namespace

std::string osu(int runs) {
  return repeated(runs, [](int run) {
    return "# OSU MPI Latency Test v7.4\n# Size       Avg Latency(us)\n" +
           repeated(octaves, [run](int i) {
             return fmt::format("{:<10}{:>18.2f}\n", 1 << i, microseconds(1 << i, run));
           });
  });
}

std::string osu_job(int index) {
  return fmt::format("Processes = {}\n# OSU MPI Allreduce Latency Test\n# Size  Avg Latency(us)\n",
                     index + 2) +
         repeated(octaves, [](int i) {
           return fmt::format("{} {:.2f}\n", 1 << i, microseconds(1 << i, 0));
         });
}

std::string imb(int runs) {
  return repeated(runs, [](int run) {
    return "# Benchmarking PingPong\n# #processes = 2\n  #bytes #repetitions  t[usec]\n" +
           repeated(octaves, [run](int i) {
             return fmt::format("{:>13}{:>13}{:>13.2f}\n", 1 << i, 1000, microseconds(1 << i, run));
           });
  });
}

std::string job_log(int runs) {
  const std::string run = "starting the next step\n" + osu(1) + "\nelapsed 0:02\n";
  std::string labelled;
  for (const std::string_view line : lines_of(run)) labelled += fmt::format(" 0: {}\n", line);
  return repeated(runs, [&](int) -> const std::string& { return labelled; });
}

std::string nccl(int runs) {
  return repeated(runs, [](int run) {
    return "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1\n"
           "# Rank 0 Pid 5 on a device 0\n# Rank 1 Pid 5 on b device 0\n"
           "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
           "# (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n" +
           repeated(octaves, [run](int i) {
             const double time = microseconds(4 << i, run);
             return fmt::format(
                 "{0} {1} float sum -1 {2:.2f} {3:.2f} {3:.2f} 0 {2:.2f} {3:.2f} {3:.2f} 0\n",
                 4 << i, 1 << i, time, (4 << i) / time / 1e3);
           });
  });
}

std::string perftest(int runs) {
  return repeated(runs, [](int run) {
    return "RDMA_Write BW Test\n"
           " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n" +
           repeated(octaves, [run](int i) {
             const double rate = 1 / microseconds(2 << i, run);
             return fmt::format(" {0} 5000 {1:.4f} {1:.4f} {2:.6f}\n", 2 << i,
                                8e-3 * (2 << i) * rate, rate);
           });
  });
}

std::string gpcnet(int runs) {
  return repeated(runs, [](int run) {
    return fmt::format(
        "Network Tests v1.3\n  Test with 80 MPI ranks (10 nodes)\n\n+---+\n"
        "| Isolated Network Tests |\n+---+---+---+---+\n| Name | Avg | 99% | Units |\n"
        "+---+---+---+---+\n| RR Two-sided Lat (8 B) | {:.2f} | 4.5 | usec |\n+---+---+---+---+\n",
        microseconds(8, run));
  });
}

std::string netpipe(int sizes) {
  return repeated(sizes, [](int i) {
    const double seconds = 1e-6 * microseconds(i + 1, 0);
    return fmt::format("{:>8} {:f} {:12.8f}\n", i + 1, 8 * (i + 1) / seconds / 0x1p20, seconds);
  });
}

std::string netgauge(int samples) {
  return "#size\trtt\n" + repeated(samples, [](int i) {
           const int bytes = 1 << i % octaves;
           return fmt::format("{}\t{:.3f}\n", bytes, microseconds(bytes, i));
         });
}

std::string simgrid_calibration(int samples) {
  return repeated(samples, [](int i) {
    const int bytes = 1 << i % octaves;
    return fmt::format("MPI_Send,{0},{1},1e-07\nMPI_Recv,{0},{1},{2:e}\n", bytes, i,
                       2e-6 * microseconds(bytes, i));
  });
}

std::string table(int sizes) {
  return "launch,bytes,time_us\n" + repeated(3 * sizes, [sizes](int i) {
           const int bytes = 1 + 37 * (i % sizes);
           return fmt::format("{},{},{:.3f}\n", i / sizes, bytes, microseconds(bytes, i));
         });
}

std::string result(int sizes) {
  results::Result made{.provenance = {.backend = "import"}};
  for (int bytes = 1; count_of(made.series) < sizes; bytes += 37) {
    made.series.push_back({{"ping_pong", "", "", 2, at(bytes), "one_way_time"},
                           "s",
                           {samples(bytes, 0), samples(bytes, 1), samples(bytes, 2)}});
  }
  return results::to_json(made);
}

std::string slurm(int hosts) { return to_text(cluster(hosts), topology::Format::slurm); }
std::string dot(int hosts) { return to_text(cluster(hosts), topology::Format::dot); }
std::string simgrid_xml(int hosts) { return to_simgrid_xml(cluster(hosts)); }
std::string host_file(int hosts) { return to_text(cluster(hosts), topology::Format::host_file); }

std::string simgrid_graph(int hosts) {
  const auto one_way = [](const std::string& from, const std::string& to) {
    return fmt::format(
        "<link id='{0}-{1}' bandwidth='1GBps' latency='1us'/>"
        "<route src='{0}' dst='{1}' symmetrical='NO'><link_ctn id='{0}-{1}'/></route>\n",
        from, to);
  };
  const auto member = [&](const char* element, const std::string& name, const std::string& above) {
    return fmt::format("<{} id='{}'/>", element, name) + one_way(name, above) +
           one_way(above, name);
  };
  return "<platform version='4.1'><zone id='z' routing='Dijkstra'><router id='top'/>\n" +
         repeated(hosts / rack_size,
                  [&](int i) { return member("router", fmt::format("r{}", i), "top"); }) +
         repeated(hosts,
                  [&](int i) {
                    return member("host speed='1Gf'", fmt::format("n{}", i),
                                  fmt::format("r{}", i / rack_size));
                  }) +
         "</zone></platform>\n";
}

std::string ibnetdiscover(int hosts) {
  constexpr int spines = 4;
  return repeated(spines, [](int i) { return fmt::format("Switch 36 \"P-{}\"\n", i); }) +
         repeated(hosts / rack_size,
                  [](int rack) {
                    return fmt::format("Switch 36 \"L-{0}\" # \"leaf{0}\"\n", rack) +
                           repeated(spines, [rack](int i) {
                             return fmt::format("[{}] \"P-{}\"[{}] # 4xHDR\n", 30 + i, i, rack);
                           });
                  }) +
         repeated(hosts, [](int i) {
           return fmt::format("Ca 1 \"H-{0}\" # \"n{0} mlx5_0\"\n[1] \"L-{1}\"[{2}] # 4xEDR\n", i,
                              i / rack_size, i % rack_size);
         });
}

std::string ib_ports(int hosts) {
  return cable_listing(hosts, [](const auto&... fields) {
    return fmt::format("{0} {2} {3} {2:#018x} 4x EDR - SW {5} {6} {5:#018x} ( '{1}' - '{4}' )\n",
                       fields...);
  });
}

std::string iblinkinfo(int hosts) {
  return cable_listing(hosts, [](const auto&... fields) {
    return fmt::format(
        "{2:#018x} \"{1}\" {2} {3}[  ] ==( 4X 25.78125 Gbps Active/  LinkUp)==> {5:#018x} {5} "
        "{6}[  ] \"{4}\" ( )\n",
        fields...);
  });
}

std::string slurm_yaml(int hosts) {
  const int racks = hosts / rack_size;
  return fmt::format(
             "- topology: t\n  tree:\n    switches:\n      - {{switch: top, children: "
             "'l[0-{}]'}}\n",
             racks - 1) +
         repeated(racks, [](int rack) {
           return fmt::format("      - switch: l{}\n        nodes:\n", rack) +
                  repeated(rack_size, [rack](int i) {
                    return fmt::format("          - n{}\n", rack * rack_size + i);
                  });
         });
}

std::string cluster_result(int hosts) {
  const topology::Topology tree = cluster(hosts);
  const p2p_models::ClusterModel models = cluster_model(tree);
  results::Result made{.provenance = {.backend = "mpi", .hosts = models.hosts}};
  results::Table pairs{"p2p_model", "pairs"};
  results::Table flows{"saturation", "flows"};
  for (int id = 0; id < count_of(tree.switches()); ++id) {
    const std::string& level = tree.switch_at(id).name;
    const int first = std::max(id - 1, 0) * rack_size;
    add_row(pairs, {{"level", level},
                    {"variant", ""},
                    {"role", "representative"},
                    {"host_a", tree.host(first).name},
                    {"host_b", tree.host(id == 0 ? rack_size : first + 1).name}});
    for (const int bytes : few_sizes()) {
      made.series.push_back(
          {{"p2p_model", "", level, 2, at(bytes), "one_way_time"}, "s", {samples(bytes, id)}});
    }
    if (id == 0) continue;
    add_row(flows, {{"level", level}, {"variant", "uplink"}});
    flows.numbers["flows"].push_back(rack_size);
    made.series.push_back({{"saturation", "uplink", level, hosts, MiB, "throughput"},
                           "B/s",
                           {stats::Histogram(std::vector{4e10})}});
  }
  made.tables = {hierarchy_table(tree),
                 pairs,
                 flows,
                 {"p2p_model", "model", 0, {}, {{"archive", {p2p_models::to_archive(models)}}}}};
  return results::to_json(made);
}

std::string model(int hosts) { return p2p_models::to_archive(cluster_model(cluster(hosts))); }

std::string twin(int hosts) {
  topology::Topology tree = cluster(hosts);
  twin::Twin made;
  for (const topology::Switch& each : tree.switches()) {
    twin::Level& level = made.levels.emplace_back(twin::Level{each.name, 0, {2e-6, 1e10}});
    for (int bytes = 1; bytes < 1 << octaves; bytes *= 2) {
      level.costs.push_back({1.0 * bytes, 1e-6 * microseconds(bytes, 0)});
      level.noise.push_back({1.0 * bytes, twin::NoiseBand::probabilities});
    }
  }
  twin::write_twin(made, tree);
  return to_simgrid_xml(tree);
}

std::string pair_times(int pairs) {
  return "host_a,host_b,seconds\n" + repeated(static_cast<int>(std::sqrt(2 * pairs)), [](int a) {
           return repeated(a, [a](int b) {
             const double hops = a / rack_size == b / rack_size ? 1 : 2;
             return fmt::format("n{},n{},{:e}\n", a, b, 1e-6 * hops * microseconds(a, b));
           });
         });
}

std::string scenario(int kernels) {
  return repeated(kernels, [](int i) {
    return fmt::format("[[kernel]]\nname = 'ping_pong'\nsizes = [8, '16KiB']\npair = [0, {}]\n", i);
  });
}

}  // namespace mpitwin::inputs
