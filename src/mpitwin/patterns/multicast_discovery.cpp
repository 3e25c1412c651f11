#include "mpitwin/patterns/multicast_discovery.hpp"

#include <optional>
#include <string_view>
#include <unordered_map>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"
#include "mpitwin/comm/team.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::patterns {
namespace {

/// `survey` is a line for each rank with its host, a NUL, and the platform's text.
plan::MulticastNetwork network_of_survey(std::string_view survey) {
  const std::size_t end_of_hosts = survey.find('\0');
  std::vector<std::string> hosts;
  std::vector<int> host_of_rank;
  std::unordered_map<std::string_view, int> known;
  for (const std::string_view name : split(survey.substr(0, end_of_hosts), '\n')) {
    const auto [entry, is_new] = known.try_emplace(name, count_of(hosts));
    if (is_new) hosts.emplace_back(name);
    host_of_rank.push_back(entry->second);
  }
  std::optional<topology::Topology> platform;
  if (const auto text = survey.substr(end_of_hosts + 1); !text.empty()) {
    platform = topology::parse(text, "the platform");
  }
  return {platform ? &*platform : nullptr, hosts, host_of_rank,
          plan::MulticastTransport::of(comm::capabilities().simulated, comm::library_version())};
}

}  // namespace

plan::MulticastNetwork discover_network(MPI_Comm comm, const std::string& platform_file) {
  const comm::Team team(comm);
  std::string survey = join(team.gather_text(comm::host_name()), "\n") + '\0';
  std::string fault;
  if (team.leads() && !platform_file.empty()) {
    try {
      const std::string text = read_file(platform_file);
      twin::read_twin(topology::parse(text, platform_file), platform_file);
      survey += text;
    } catch (const InputError& error) {
      fault = error.what();
    }
  }
  fault = team.broadcast(fault);
  if (!fault.empty()) throw InputError(fault);
  return *team.share<plan::MulticastNetwork>(survey, network_of_survey);
}

}  // namespace mpitwin::patterns
