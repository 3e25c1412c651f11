#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/report/page.hpp"
#include "mpitwin/results/result.hpp"

/// What the conclusions of several sections have in common.
namespace mpitwin::report {

/// " Basis: assumed (uplinks), expected error 25%." for the weakest of a twin's `series`, or empty.
std::string caveat_on(const std::vector<const results::Series*>& series);

/// The medians at the least and the greatest size of `curve`, which is in order of size.
Page::Case case_of_curve(const std::string& name, const std::vector<const results::Series*>& curve);

/// Those that the page has not yet said. A note of no kernel goes by `name`.
void conclude_chosen_notes(Page& page, const results::Result& result, const std::string& name,
                           const std::function<bool(const results::Note&)>& is_chosen);

/// The notes of `kernel` that say what its numbers mean, to stand right after them. Remarks count
/// only `with_remarks`.
void conclude_notes(Page& page, const results::Result& result, const std::string& kernel,
                    bool with_remarks = false);

}  // namespace mpitwin::report
