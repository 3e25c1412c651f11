#include "mpitwin/kernels/pair_study.hpp"

#include "mpitwin/comm/backend.hpp"

namespace mpitwin::kernels::pairs {

bool folds_timed_messages() { return comm::capabilities().one_address_space; }

std::unique_ptr<measure::Channel> open_channel(const measure::Context& context, const Study& study,
                                               Bytes bytes, bool folded) {
  if (study.transport == "shmem") return measure::shmem_channel(context.world, bytes);
  return measure::mpi_channel(context.world, bytes, folded);
}

Rallies::Rallies(const measure::Context& context, const Study& study)
    : context_(context), study_(study), outbox_(study.sizes.back(), folds_timed_messages()) {
  outbox_.fill(context.job.seed);
  for (const Bytes bytes : study.sizes)
    channels_.push_back(open_channel(context, study, bytes, folds_timed_messages()));
}

Samples Rallies::with(int peer, std::size_t size) {
  return time_rally(context_, *channels_[size], peer, outbox_.bytes().first(study_.sizes[size]),
                    study_.repetitions[size]);
}

}  // namespace mpitwin::kernels::pairs
