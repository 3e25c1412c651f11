#pragma once

#include <functional>
#include <vector>

#include "mpitwin/analysis/diagnose/survey/survey.hpp"

/// What the kernel measures after the rounds, decided here and carried out by the caller.
namespace mpitwin::diagnose {

/// Times a pair of hosts at every size while all others are silent.
using MeasureAlone = std::function<std::vector<Timing>(Meeting hosts)>;
/// The time until every first host has sent its second a message of the largest size.
using MeasureLoad = std::function<double(const std::vector<Meeting>& flows)>;

/// Measures the baseline pairs, and then up to `budget` suspects.
void measure_suspects(Survey& survey, int budget, const MeasureAlone& measure);

/// Loads each uplink in turn, and then again without the links that prove slow.
void load_uplinks(Survey& survey, const MeasureLoad& measure);

}  // namespace mpitwin::diagnose
