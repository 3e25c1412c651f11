#include "mpitwin/analysis/diagnose/json.hpp"

#include <nlohmann/json.hpp>

namespace mpitwin::diagnose {

std::string to_json(const Diagnosis& diagnosis, const std::vector<Change>& changes) {
  using Json = nlohmann::json;
  Json json{{"format", "mpitwin-diagnosis"},
            {"version", 1},
            {"healthy", is_healthy(diagnosis, changes)},
            {"findings", Json::array()},
            {"changes", Json::array()},
            {"levels", Json::array()},
            {"remarks", diagnosis.remarks}};
  for (const Finding& finding : diagnosis.findings) {
    json["findings"].push_back({{"fault", name_of(finding.fault)},
                                {"culprits", finding.culprits},
                                {"alternatives", finding.alternatives},
                                {"hosts", finding.hosts},
                                {"bytes", finding.bytes},
                                {"measured", finding.measured},
                                {"expected", finding.expected},
                                {"pairs", finding.pairs},
                                {"evidence", finding.evidence}});
  }
  for (const auto& [kind, subject, detail] : changes) {
    json["changes"].push_back({{"kind", kind}, {"subject", subject}, {"detail", detail}});
  }
  for (const auto& [name, bytes, time] : diagnosis.levels) {
    json["levels"].push_back({{"switch", name}, {"bytes", bytes}, {"time", time}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace mpitwin::diagnose
