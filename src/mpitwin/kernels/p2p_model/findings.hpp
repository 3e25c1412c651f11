#pragma once

#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/kernels/harness/context.hpp"
#include "mpitwin/kernels/p2p_model/study.hpp"

namespace mpitwin::kernels::p2p_model {

/// One pair's samples, by metric and size.
using PairSamples = std::map<std::string, std::map<Bytes, stats::Histogram>>;

/// The models of a class, from its representative's samples.
p2p_models::RouteModel fit_route(const Study& study, int position, const PairSamples& samples);

/// Records the tables and notes, from each pair's samples and each class's models.
void conclude_p2p_study(const harness::Context& context, const Study& study,
                        const std::vector<PairSamples>& samples,
                        std::vector<p2p_models::RouteModel> routes);

}  // namespace mpitwin::kernels::p2p_model
