#include "mpitwin/studies/tune/request.hpp"

#include <algorithm>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/limits.hpp"
#include "mpitwin/studies/tune/application.hpp"

namespace mpitwin::tune {
namespace {

std::vector<Bytes> read_sizes(scenario::Keys& keys, const std::string& key,
                              std::vector<Bytes> otherwise, Bytes least) {
  std::vector<Bytes> sizes = keys.sizes(key, std::move(otherwise), limits::message_bytes);
  std::ranges::sort(sizes);
  if (sizes.front() < least) keys.refuse(key, "must be at least " + format_bytes(least));
  return sizes;
}

}  // namespace

Request read_request(const std::vector<std::string>& settings, const std::vector<int>& ranks,
                     const std::string& trace) {
  Request request{scenario::parse("[[kernel]]\nname = 'collective'", "tune", settings)};
  scenario::Keys keys(request.job.kernels.front().settings);
  std::vector<Bytes> doublings;
  for (Bytes bytes = 8; bytes <= 4 * MiB; bytes *= 2) doublings.push_back(bytes);
  const std::vector<Bytes> sizes = read_sizes(keys, "sizes", doublings, 1);
  const std::vector<std::string> all(twin::collective_names.begin(),
                                     std::ranges::find(twin::collective_names, "scan"));
  const auto wanted = transformed(keys.choices("patterns", all, all), [](const std::string& name) {
    return twin::collective_named(name).value_or(twin::Collective{});
  });
  for (const twin::Collective collective : wanted) {
    for (const int count : ranks) {
      request.calls[{count, collective}] =
          collective == twin::Collective::barrier ? std::vector<Bytes>{0} : sizes;
    }
  }
  request.segments = read_sizes(keys, "segments", {8 * KiB, 32 * KiB, 128 * KiB, 512 * KiB}, KiB);
  request.fanouts = keys.integers("fanouts", {1, 2, 4}, 1, 32);
  request.commutative = keys.flag("commutative", false);
  request.send_counts = keys.flag("send_counts", false);
  request.budget = keys.number("budget", 0.1, 0, 1);
  request.repetitions = keys.integer("repetitions", 3, 1, 1000);
  keys.refuse_unknown();
  if (trace.empty()) {
    if (ranks.empty()) throw InputError("tune needs --ranks, or a trace");
    return request;
  }

  if (keys.has("sizes")) keys.refuse("sizes", "cannot be given with a trace, which has its own");
  request.trace = std::make_shared<const trace::Trace>(trace);
  if (!ranks.empty() && ranks != std::vector{request.trace->ranks()}) {
    throw InputError({trace}, "the trace has " + std::to_string(request.trace->ranks()) +
                                  " ranks; leave out --ranks");
  }
  request.calls = calls_in(request.trace->collectives(), wanted);
  if (request.calls.empty()) throw InputError({trace}, "has no call that a rule could change");
  return request;
}

}  // namespace mpitwin::tune
