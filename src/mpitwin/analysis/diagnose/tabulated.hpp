#pragma once

#include <optional>
#include <vector>

#include "mpitwin/analysis/diagnose/diagnose.hpp"
#include "mpitwin/analysis/pair_tables/pair_table.hpp"

/// The diagnosis of another tool's table of pairs.
namespace mpitwin::diagnose {

/// The size that stands for a table's latencies, and the one whose time stands for a bandwidth.
inline constexpr Bytes tabulated_latency_size = 0;
inline constexpr Bytes tabulated_bandwidth_size = MiB;

/// One of one size for each quantity that the table has, latency first, as if each pair had been
/// measured alone. A pair has the best value of its worse direction.
std::vector<Survey> surveys_in(const pair_tables::PairTable& table);

/// Throws InputError if `topology` lacks a host.
Diagnosis diagnose(const pair_tables::PairTable& table,
                   const std::optional<topology::Topology>& topology = {},
                   const Options& options = {});

}  // namespace mpitwin::diagnose
