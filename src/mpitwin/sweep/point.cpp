#include "mpitwin/sweep/point.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/process/process.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/scenario/document.hpp"
#include "mpitwin/sweep/conditions.hpp"
#include "mpitwin/sweep/platform_edits.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::sweep {
namespace {

/// The fewest whose range holds the median with more than 90% confidence.
constexpr int default_launches = 5;

}  // namespace

class Point::Inputs {
 public:
  explicit Inputs(const Request& asked)
      : request(asked), scenario_text(read_file(asked.scenario, limits::scenario_bytes)) {
    if (!scenario::parse_document(scenario_text, request.scenario)
             .top.values.contains("launches")) {
      request.overrides.insert(request.overrides.begin(),
                               fmt::format("launches={}", default_launches));
    }
  }

  const std::string& platform_digest(const std::string& path) {
    if (!platform_digests_.contains(path))
      platform_digests_.emplace(path, digest_of(read_file(path)));
    return platform_digests_.at(path);
  }

  Request request;
  std::string scenario_text;

 private:
  std::map<std::string, std::string> platform_digests_{{"", ""}};
};

Point::Point(Inputs& inputs, std::vector<std::string> values)
    : values_(std::move(values)), launch_(inputs.request.launch) {
  const Request& request = inputs.request;
  std::vector<std::string> varied;
  for (std::size_t i = 0; i < values_.size(); ++i)
    varied.push_back(request.axes[i].key + '=' + values_[i]);
  label_ = join(varied, " ");
  varied.insert(varied.begin(), request.overrides.begin(), request.overrides.end());

  std::string identity = request.conditions;
  std::vector<std::string> overrides;
  for (const std::string& assignment : varied) {
    const std::string key = assignment.substr(0, assignment.find('='));
    if (key == assignment || !is_platform_key(key)) {
      overrides.push_back(assignment);
      continue;
    }
    platform_edits_.emplace_back(key, assignment.substr(key.size() + 1));
    identity += assignment + '\n';
  }
  try {
    scenario_ = scenario::parse(inputs.scenario_text, request.scenario, overrides);
    identity += scenario::to_toml(scenario_) + inputs.platform_digest(platform());
  } catch (const InputError& error) {
    refusal_ = error.what();
    identity += label_;
  }
  stem_ = std::filesystem::absolute(request.directory) / "points" / digest_of(identity);
}

bool Point::is_done() const { return std::filesystem::exists(stem_ + ".json"); }

results::Result Point::measure() const {
  if (!refusal_.empty()) throw InputError(refusal_);
  if (platform_edits_.empty()) return launch::run(scenario_, launch_);
  if (platform().empty() || launch_.backend == launch::Backend::mpi) {
    throw InputError(platform_edits_.front().first +
                     " changes the platform, which needs --platform and the sim or emu back end");
  }
  topology::Topology edited = topology::load(platform());
  for (const auto& [key, value] : platform_edits_) edit_platform(edited, key, value);
  scenario::Scenario on_edited = scenario_;
  on_edited.platform = stem_ + ".xml";
  write_file(on_edited.platform, topology::to_simgrid_xml(edited));
  return launch::run(on_edited, launch_);
}

void Point::run() const {
  results::Result result;
  try {
    result = measure();
  } catch (const InputError& error) {
    return write_file(stem_ + ".refused", error.what());
  } catch (const RunError& error) {
    result.failure = error.what();
  }
  if (result.is_complete()) return results::save(result, stem_ + ".json");
  if (!process::interrupted()) write_file(stem_ + ".failed", result.failure);
}

void Point::forget_failure() const {
  for (const char* ending : {".failed", ".refused"}) std::filesystem::remove(stem_ + ending);
}

Outcome Point::outcome() const {
  if (is_done()) return {results::load(stem_ + ".json")};
  if (std::filesystem::exists(stem_ + ".refused")) return {{}, read_file(stem_ + ".refused"), true};
  return {{},
          std::filesystem::exists(stem_ + ".failed") ? read_file(stem_ + ".failed")
                                                     : "it did not run to its end"};
}

std::vector<Point> plan_points(const Request& request, std::optional<int> only) {
  Point::Inputs inputs(request);
  const std::vector<std::vector<std::string>> all = combinations(request.axes);
  if (only) {
    if (at(*only) >= all.size())
      throw InputError(fmt::format("the points go from 0 to {}", all.size() - 1));
    return {Point(inputs, all[at(*only)])};
  }
  std::vector<Point> points;
  points.reserve(all.size());
  for (const std::vector<std::string>& values : all) points.emplace_back(inputs, values);
  return points;
}

}  // namespace mpitwin::sweep
