#pragma once

#include <string>
#include <vector>

#include "mpitwin/kernels/elastic/course.hpp"
#include "mpitwin/results/result.hpp"

namespace mpitwin::kernels::elastic {

double total_time(const Passage& passage);

/// The series, tables and notes for repeated `passages` of one course, and for the `unresized`
/// one that they were checked against. It makes no MPI call.
results::Result elastic_findings(const std::vector<Passage>& passages, const Passage& unresized,
                                 int iterations, const std::string& source, Bytes data);

}  // namespace mpitwin::kernels::elastic
