// mpitwin-player SCRIPT FLOPS SECONDS: what the simulator runs in place of a traced program.
#include <mpi.h>

#include <string>
#include <vector>

#include "mpitwin/base/text.hpp"
#include "mpitwin/patterns/congestor.hpp"
#include "mpitwin/trace/player/player.hpp"

namespace mpitwin::trace {
namespace {

[[noreturn]] void idle_for_ever() {
  for (;;) MPI_Recv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

}  // namespace
}  // namespace mpitwin::trace

/// A second job, which never ends. `text` is "trace SCRIPT FLOPS" or "congestor PATTERN WINDOW
/// RECEIPTS", in numbers.
extern "C" void mpitwin_run_neighbour(MPI_Comm world, const char* text) {
  using namespace mpitwin;
  const std::vector<std::string_view> words = words_of(text);
  const auto number = [&words](std::size_t i) { return parse_number(words.at(i)).value(); };
  if (words.front() == "congestor") {
    patterns::congest({.pattern = static_cast<plan::CongestorPattern>(static_cast<int>(number(1))),
                       .window = static_cast<int>(number(2)),
                       .send_receipts = number(3) != 0},
                      {.should_stop = [] { return false; }}, world);
    trace::idle_for_ever();
  }
  for (;;) {
    trace::play(std::string(words.at(1)), {.flops = number(2)}, world);
    MPI_Barrier(world);
    if (MPI_Wtime() == 0) trace::idle_for_ever();
  }
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  MPI_Init(&argc, &argv);
  mpitwin::trace::play(
      argv[1], {mpitwin::parse_number(argv[2]).value(), mpitwin::parse_number(argv[3]).value()},
      MPI_COMM_WORLD);
  return MPI_Finalize();
}
