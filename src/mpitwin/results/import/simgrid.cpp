#include "mpitwin/base/text.hpp"
#include "mpitwin/results/catalogue.hpp"
#include "mpitwin/results/import/formats.hpp"

/// The CSV of SimGrid's calibration program: operation, bytes, start, seconds.
namespace mpitwin::importers {
namespace {

enum SimgridColumn : std::size_t { operation_column, bytes_column, start_column, seconds_column };

bool is_operation(const Line& line) {
  return !line.cells.empty() && lower_case(line.cells.front().substr(0, 4)) == "mpi_";
}

struct SimgridSend {
  std::size_t line = 0;
  Bytes bytes = 0;
  double seconds = 0;
};

}  // namespace

bool is_simgrid_row(const Line& line) {
  return is_operation(line) && line.cells.size() == 4 && is_quantity(line.cells[bytes_column]) &&
         is_quantity(line.cells[seconds_column]);
}

void read_simgrid(Reading& reading, const Section& section) {
  const results::Key one_way = reading.ping_pong(metric::one_way_time);
  const results::Key send = reading.ping_pong(metric::send_overhead);
  const results::Key isend = reading.ping_pong(metric::isend_overhead);
  const results::Key receive = reading.ping_pong(metric::receive_overhead);

  // A Recv row is half of a round trip in the ping-pong file, and a late receive in its own.
  bool is_ping_pong = false;
  for (std::size_t index = section.begin; index < section.end && !is_ping_pong; ++index) {
    is_ping_pong = keywords_of(reading.sheet().text(index)).starts_with(" mpi send ");
  }

  SimgridSend last;
  bool unanswered = false;
  const auto drop_unanswered = [&] {
    if (unanswered)
      reading.leave_out(reading.sheet().line(last.line), "no MPI_Recv of its size follows it");
    unanswered = false;
  };
  reading.begin_run(section.begin, {.numbers = {bytes_column, seconds_column}, .width = 4});
  for (std::size_t index = section.begin; index < section.end; ++index) {
    const Line line = reading.sheet().line(index);
    if ((!is_operation(line) && line.cells.size() < 4) || !reading.is_row(line)) continue;
    const std::string operation = lower_case(line.cells[operation_column]);
    const Bytes bytes = reading.size_at(line, bytes_column);
    const double seconds = reading.value_at(line, seconds_column, 1);
    if (operation == "mpi_recv" && unanswered && last.bytes == bytes) {
      reading.add_sample(one_way, bytes, (last.seconds + seconds) / 2);
      reading.add_sample(send, bytes, last.seconds);
      unanswered = false;
      continue;
    }
    drop_unanswered();
    if (operation == "mpi_send") {
      last = {index, bytes, seconds};
      unanswered = true;
    } else if (operation == "mpi_isend") {
      reading.add_sample(isend, bytes, seconds);
    } else if (operation != "mpi_recv") {
      reading.leave_out(line, "only MPI_Send, MPI_Isend and MPI_Recv are read");
    } else if (is_ping_pong) {
      reading.leave_out(line, "no MPI_Send of its size precedes it");
    } else {
      reading.add_sample(receive, bytes, seconds);
    }
  }
  drop_unanswered();
}

}  // namespace mpitwin::importers
