#include "mpitwin/sweep/point.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "mpitwin/base/files.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/process/process.hpp"
#include "mpitwin/results/json.hpp"
#include "mpitwin/scenario/document.hpp"
#include "mpitwin/sweep/platform_edits.hpp"
#include "mpitwin/topology/read.hpp"
#include "mpitwin/topology/write.hpp"

namespace mpitwin::sweep {
namespace {

/// The fewest whose range holds the median with more than 90% confidence.
constexpr int default_launches = 5;

}  // namespace

Point::Point(const Request& request, std::vector<std::string> values)
    : values_(std::move(values)), launch_(request.launch) {
  std::vector<std::string> varied;
  for (std::size_t i = 0; i < values_.size(); ++i)
    varied.push_back(request.axes[i].key + '=' + values_[i]);
  label_ = join(varied, " ");
  varied.insert(varied.begin(), request.overrides.begin(), request.overrides.end());

  std::string identity = fmt::format(
      "{} {} {} {} {} {}\n", version(), launch::name_of(launch_.backend), launch_.hostfile,
      launch_.launcher, join(launch_.launcher_arguments, " "), launch_.rank_program);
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
    scenario_ = scenario::load(request.scenario, overrides);
    identity += scenario::to_toml(scenario_) + (platform().empty() ? "" : read_file(platform()));
  } catch (const InputError& error) {
    refusal_ = error.what();
    identity += label_;
  }
  stem_ = fmt::format("{}/points/{:016x}", std::filesystem::absolute(request.directory).string(),
                      std::hash<std::string>()(identity));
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
  try {
    const results::Result result = measure();
    if (result.is_complete()) return results::save(result, stem_ + ".json");
    if (!process::interrupted()) write_file(stem_ + ".failed", result.failure);
  } catch (const InputError& error) {
    write_file(stem_ + ".refused", error.what());
  } catch (const RunError& error) {
    write_file(stem_ + ".failed", error.what());
  }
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

std::vector<Point> plan_points(const Request& request) {
  Request repeated = request;
  const std::string text = read_file(request.scenario, limits::scenario_bytes);
  if (!scenario::parse_document(text, request.scenario).top.values.contains("launches")) {
    repeated.overrides.insert(repeated.overrides.begin(),
                              fmt::format("launches={}", default_launches));
  }
  std::vector<Point> points;
  for (std::vector<std::string>& values : combinations(request.axes))
    points.emplace_back(repeated, std::move(values));
  return points;
}

}  // namespace mpitwin::sweep
