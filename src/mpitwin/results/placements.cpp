#include "mpitwin/results/placements.hpp"

#include <set>

namespace mpitwin::results {

void record_placement(Result& launch) {
  if (launch.provenance.hosts.empty()) return;
  launch.tables.push_back(
      {.kernel = "launch", .name = "placement", .texts = {{"host", launch.provenance.hosts}}});
}

std::vector<std::vector<std::string>> placements_of(const Result& result) {
  std::vector<std::vector<std::string>> placements;
  for (const Table* table : result.tables_named("launch", "placement"))
    placements.push_back(table->text_column("host"));
  return placements;
}

std::vector<std::string> hosts_used(const Result& result) {
  std::set<std::string> seen;
  std::vector<std::string> used;
  const auto add = [&](const std::vector<std::string>& hosts) {
    for (const std::string& host : hosts) {
      if (seen.insert(host).second) used.push_back(host);
    }
  };
  add(result.provenance.hosts);
  for (const auto& placement : placements_of(result)) add(placement);
  return used;
}

}  // namespace mpitwin::results
