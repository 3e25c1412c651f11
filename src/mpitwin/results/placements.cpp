#include "mpitwin/results/placements.hpp"

#include <set>

#include "mpitwin/results/rows.hpp"

namespace mpitwin::results {

void record_placement(Result& launch) {
  if (launch.provenance.hosts.empty()) return;
  const std::vector<std::string>& hosts = launch.provenance.hosts;
  std::vector<HostRow> rows(hosts.size());
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) rows[rank].host = hosts[rank];
  launch.tables.push_back(table_of(std::move(rows)));
}

std::vector<std::vector<std::string>> placements_of(const Result& result) {
  std::vector<std::vector<std::string>> placements;
  for (const Table* table : tables_of<HostRow>(result)) {
    std::vector<std::string>& hosts = placements.emplace_back();
    for (HostRow& row : rows_of<HostRow>(*table)) hosts.push_back(std::move(row.host));
  }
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
