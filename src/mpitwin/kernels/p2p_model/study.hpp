#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpitwin/analysis/p2p_models/cluster.hpp"
#include "mpitwin/kernels/harness/loop.hpp"
#include "mpitwin/plan/pairs/representatives.hpp"

/// What the kernel `p2p_model` plans beforehand and concludes afterwards; it makes no MPI call.
namespace mpitwin::kernels {

struct P2pStudy {
  /// Ascending.
  std::vector<Bytes> sizes;
  std::vector<std::string> models;
  harness::Repetitions repetitions;
  /// How many sizes a representative may add.
  int refine = 0;
  /// The relative difference past which two pairs are not alike.
  double alike_within = 0;

  plan::MappedJob job;
  plan::PairChoice choice;
  /// Positions in `choice.pairs`.
  std::vector<std::vector<int>> rounds;
  /// For each rank, its rounds and its pair in each. Rank 0 attends the other rounds as well.
  std::map<int, std::map<int, int>> duties;

  const plan::ChosenPair& pair(int position) const { return choice.pairs[at(position)]; }
  const plan::PairClass& class_of(int position) const {
    return choice.classes[at(pair(position).pair_class)];
  }
};

P2pStudy read_p2p_study(scenario::Keys& keys, const harness::Job& job);

/// One pair's samples, by metric and size.
using PairSamples = std::map<std::string, std::map<Bytes, stats::Histogram>>;

/// The models of a class, from its representative's samples.
p2p_models::RouteModel fit_route(const P2pStudy& study, int position, const PairSamples& samples);

/// Records the tables and notes, from each pair's samples and each class's models.
void conclude_p2p_study(const harness::Context& context, const P2pStudy& study,
                        const std::vector<PairSamples>& samples,
                        std::vector<p2p_models::RouteModel> routes);

}  // namespace mpitwin::kernels
