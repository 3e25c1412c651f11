#include "mpitwin/kernels/harness/context.hpp"

#include <utility>

#include "mpitwin/base/index.hpp"

namespace mpitwin::harness {

void Context::phase(const std::string& what) const {
  if (world.leads()) recorder.phase(kernel + ": " + what);
}

void Context::record(results::Key key, stats::Histogram samples, std::string unit) const {
  if (!world.leads() || samples.empty()) return;
  key.kernel = kernel;
  recorder.add(results::Series{std::move(key), std::move(unit), {std::move(samples)}});
}

void Context::record(results::Table table) const {
  if (!world.leads()) return;
  table.kernel = kernel;
  recorder.add(std::move(table));
}

void Context::note(results::Note::Kind kind, std::string text) const {
  if (world.leads()) recorder.add(results::Note{kind, kernel, std::move(text)});
}

void Context::note_pair(int a, int b) const {
  if (job.seats.empty() || job.host_of(a) != job.host_of(b)) return;
  note(results::Note::Kind::remark,
       "on_node is " + kernels::kind_of_pair(job.seats[at(a)], job.seats[at(b)]));
}

void Context::record_merged(results::Key key, const stats::Histogram& mine,
                            std::string unit) const {
  // Merged on the way up the tree: gathered, half of all ranks' bins would pile up on one of them.
  stats::Histogram merged = mine;
  for (const int child : world.children()) {
    merged.merge(stats::Histogram::unpack(
        comm::Team(comm(), {rank(), child}).gather(std::vector<double>{})));
  }
  if (!world.leads()) comm::Team(comm(), {world.parent(), rank()}).gather(merged.pack());
  record(std::move(key), std::move(merged), std::move(unit));
}

}  // namespace mpitwin::harness
