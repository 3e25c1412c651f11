#include "mpitwin/backends/emu/protocol.hpp"

#include <nlohmann/json.hpp>

#include "mpitwin/base/text.hpp"

namespace mpitwin::emulation {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, name, alias, address, parent, rate, delay, backbone_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, nodes, queue, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, network, command, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traffic, bytes, drops, retransmissions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, failure, has_netem, up, down, samples, starved_samples,
                                   peak_rate)

std::string encode(const Request& request) {
  // JSON holds only UTF-8, and a program's arguments may be any bytes.
  Request encoded = request;
  for (std::string& word : encoded.command) word = percent_encode(word);
  return nlohmann::json(encoded).dump();
}

std::string encode(const Report& report) { return nlohmann::json(report).dump(); }

Request decode_request(std::string_view text) {
  auto request = nlohmann::json::parse(text).get<Request>();
  for (std::string& word : request.command) word = percent_decode(word);
  return request;
}

Report decode_report(std::string_view text) { return nlohmann::json::parse(text).get<Report>(); }

}  // namespace mpitwin::emulation
