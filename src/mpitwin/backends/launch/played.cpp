#include "mpitwin/backends/launch/played.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "mpitwin/backends/launch/side_by_side.hpp"
#include "mpitwin/backends/options.hpp"
#include "mpitwin/base/version.hpp"
#include "mpitwin/twin/twin.hpp"

namespace mpitwin::launch {

results::Provenance provenance_of_playing(const kernels::Job& job) {
  const std::string library = job.platform ? twin::read_terms(*job.platform).library : "";
  const std::string_view imitated = twin::library_family(library);
  return {.backend = name_of(Backend::sim),
          .mpitwin_version = std::string(version()),
          .mpi_library = fmt::format("SimGrid SMPI's model, played from plans{}{}",
                                     imitated.empty() ? "" : " with the collectives of ", imitated),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .hosts = transformed(job.host_of_rank, [&job](int host) { return job.hosts[at(host)]; })};
}

std::vector<results::Result> play_pieces(const kernels::Playbill& bill, int most,
                                         const std::function<bool()>& wants_stop,
                                         Progress& progress, const std::string& prefix) {
  struct Stopped {};
  const auto heartbeat = [&](double messages) {
    if (wants_stop()) throw Stopped();
    progress.advance(messages * kernels::Cost::seconds_a_played_message);
  };
  std::vector<results::Result> parts(bill.pieces.size());
  side_by_side(count_of(parts), most, [&](int i) {
    const kernels::Playbill::Piece& piece = bill.pieces[at(i)];
    try {
      heartbeat(0);
      progress.begin(prefix + piece.name);
      parts[at(i)] = piece.play(heartbeat);
    } catch (const Stopped&) {
      parts[at(i)].failure = fmt::format("interrupted (in {})", piece.name);
    }
  });
  if (bill.conclude && std::ranges::all_of(parts, &results::Result::is_complete))
    parts.push_back(bill.conclude());
  return parts;
}

}  // namespace mpitwin::launch
