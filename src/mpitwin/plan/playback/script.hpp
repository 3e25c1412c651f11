#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpitwin/plan/collectives/seating.hpp"
#include "mpitwin/plan/collectives/steps.hpp"
#include "mpitwin/plan/playback/transit.hpp"

namespace mpitwin::plan::playback {

/// One call of a collective, by all ranks.
struct Pattern {
  enum class Manner {
    /// The library leaves out empty messages, makes a lone send a blocking one, and after each
    /// step waits for its host's memory and reduces.
    library,
    /// The same, but all its messages are empty.
    barrier,
    /// A program's MPI_Irecv, MPI_Isend and MPI_Waitall.
    spelled
  };

  collectives::Plan plan;
  collectives::Seating seating{1};
  Manner manner = Manner::spelled;
  Bytes element_bytes = 1;
  twin::Stretch correction;
  /// As in results::Series.
  std::string algorithm;

  /// Once a tree's pipeline is full, each further segment adds the same time.
  struct Pipeline {
    collectives::Plan shorter;
    collectives::Plan longer;
    /// How many times the difference of those two the whole goes beyond the longer.
    double further = 0;
  };
  std::optional<Pipeline> pipeline;
};

/// Some rounds of one pattern or of several in a row, message by message.
class Script {
 public:
  /// `stage` must outlive it.
  explicit Script(const Stage& stage);

  /// For `most_sends`, see collectives::Step.
  void add_round(const Pattern& pattern, const collectives::Phase& phase, int round,
                 int most_sends);
  void add_whole(const Pattern& pattern);
  /// Here every rank reads its clock.
  void add_mark();

  /// When each rank has finished if it begins at its start, which may be on any clock.
  std::vector<double> play(Transit& transit, const std::vector<double>& starts) const;
  /// The same for each mark, and last for the end.
  std::vector<std::vector<double>> play_marks(Transit& transit, std::vector<double> starts) const;

 private:
  class Run;
  static constexpr int no_more = -1;

  struct Ends {
    int sender = 0;
    int receiver = 0;
    /// The receiver's turn, and the next message that it waits for then.
    int turn = 0;
    int next_received = no_more;
  };
  /// One rank's step.
  struct Turn {
    int next = no_more;
    int first_send = 0;
    int sends = 0;
    int first_received = no_more;
    double reduced_bytes = 0;
    /// Of `corrections_`.
    int correction = 0;
    bool is_of_library = false;
    bool sends_alone = false;
    bool is_mark = false;
  };

  /// The rank's turn from `first` on, which is made if it has none.
  int turn_of(int rank, int first);

  const Stage* stage_;
  std::vector<twin::Stretch> corrections_;
  int marks_ = 0;
  Cargo cargo_;
  std::vector<Ends> ends_;
  std::vector<Turn> turns_;
  /// Of each rank.
  std::vector<int> first_turn_;
  std::vector<int> last_turn_;
};

}  // namespace mpitwin::plan::playback
