#include "mpitwin/comm/team.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>

#include "mpitwin/base/index.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/comm/backend.hpp"
#include "mpitwin/comm/communicator.hpp"

namespace mpitwin::comm {
namespace {

constexpr int team_tag = Team::first_reserved_tag;

/// The first message of a transfer: its length and, to save a second message, its first bytes.
struct Envelope {
  std::uint64_t length = 0;
  std::array<char, 504> head{};
};
constexpr std::size_t longest_message = 1U << 30;

void send_quietly(const void* data, std::size_t length, int rank, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(data, static_cast<int>(length), MPI_BYTE, rank, team_tag, comm, &request);
  wait_quietly(request);
}

void receive_quietly(void* data, std::size_t length, int rank, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(data, static_cast<int>(length), MPI_BYTE, rank, team_tag, comm, &request);
  wait_quietly(request);
}

void send_bytes(const std::string& bytes, int rank, MPI_Comm comm) {
  Envelope envelope{.length = bytes.size()};
  std::size_t sent = bytes.copy(envelope.head.data(), envelope.head.size());
  send_quietly(&envelope, sizeof envelope.length + sent, rank, comm);
  for (; sent < bytes.size(); sent += longest_message) {
    send_quietly(&bytes[sent], std::min(bytes.size() - sent, longest_message), rank, comm);
  }
}

std::string receive_bytes(int rank, MPI_Comm comm) {
  Envelope envelope;
  receive_quietly(&envelope, sizeof envelope, rank, comm);
  std::string bytes(envelope.head.data(), std::min(envelope.length, envelope.head.size()));
  std::size_t received = bytes.size();
  bytes.resize(envelope.length);
  for (; received < bytes.size(); received += longest_message) {
    receive_quietly(&bytes[received], std::min(bytes.size() - received, longest_message), rank,
                    comm);
  }
  return bytes;
}

}  // namespace

struct Team::Meeting {
  std::function<void()> barrier;
  int arrived = 0;
  std::string combined;
  /// Kept apart from `combined`, which the first to leave may already be filling anew.
  std::string outcome;
};

Team::Team(MPI_Comm comm) : comm_(comm), size_(size_of(comm)), index_(rank_in(comm)) {}

Team::Team(MPI_Comm comm, std::vector<int> ranks)
    : comm_(comm),
      ranks_(std::move(ranks)),
      size_(count_of(ranks_)),
      index_(static_cast<int>(std::ranges::find(ranks_, rank_in(comm)) - ranks_.begin())) {
  if (index_ == size_) throw std::invalid_argument("a rank formed a team that it is not in");
}

void Team::meet_instantly_if_possible() {
  if (!capabilities().one_address_space) return;
  meeting_ = *share<std::shared_ptr<Meeting>>({}, [this](const std::string& /*text*/) {
    return std::make_shared<Meeting>(Meeting{instant_barrier(size_)});
  });
}

int Team::rank_of(int index) const { return ranks_.empty() ? index : ranks_[at(index)]; }

int Team::parent() const { return rank_of(index_ & (index_ - 1)); }

std::vector<int> Team::children() const {
  std::vector<int> children;
  for (int step = 1; (index_ & step) == 0 && index_ + step < size_; step *= 2) {
    children.push_back(rank_of(index_ + step));
  }
  return children;
}

std::string Team::reduce(std::string mine, const Combine& combine) const {
  for (const int child : children()) combine(mine, receive_bytes(child, comm_));
  if (leads()) return mine;
  send_bytes(mine, parent(), comm_);
  return {};
}

std::string Team::broadcast(std::string bytes) const {
  if (!leads()) bytes = receive_bytes(parent(), comm_);
  std::vector<int> largest_subtree_first = children();
  std::ranges::reverse(largest_subtree_first);
  for (const int child : largest_subtree_first) send_bytes(bytes, child, comm_);
  return bytes;
}

std::string Team::concatenate(std::string mine) const {
  return reduce(std::move(mine), [](std::string& into, const std::string& next) { into += next; });
}

std::vector<double> Team::combine_all(const std::vector<double>& mine,
                                      double (*combine)(double, double)) const {
  const auto combine_bytes = [combine](std::string& into, const std::string& next) {
    auto values = from_bytes<double>(into);
    const auto others = from_bytes<double>(next);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = combine(values[i], others.at(i));
    into = to_bytes(values);
  };
  if (!meeting_) return from_bytes<double>(broadcast(reduce(to_bytes(mine), combine_bytes)));

  if (meeting_->arrived == 0) meeting_->combined = to_bytes(mine);
  if (meeting_->arrived > 0) combine_bytes(meeting_->combined, to_bytes(mine));
  meeting_->arrived = (meeting_->arrived + 1) % size_;
  if (meeting_->arrived == 0) meeting_->outcome = meeting_->combined;
  meeting_->barrier();
  return from_bytes<double>(meeting_->outcome);
}

void Team::barrier() const { max({}); }

std::vector<double> Team::max(const std::vector<double>& mine) const {
  return combine_all(mine, [](double a, double b) { return std::max(a, b); });
}

std::vector<double> Team::sum(const std::vector<double>& mine) const {
  return combine_all(mine, [](double a, double b) { return a + b; });
}

bool Team::all(bool mine) const { return max({mine ? 0.0 : 1.0}).front() == 0; }

std::vector<std::string> Team::gather_text(const std::string& mine) const {
  return nul_terminated_fields(concatenate(mine + '\0'));
}

Team::Erased Team::share_erased(const std::string& text,
                                const std::function<Erased(const std::string&)>& build) const {
  if (!capabilities().one_address_space) return build(broadcast(text));
  const Erased original = leads() ? build(text) : nullptr;
  Erased shared =
      *static_cast<const Erased*>(broadcast(std::vector<const void*>{&original}).front());
  concatenate({});  // the leader's `original` must outlive everyone's copying of it
  return shared;
}

}  // namespace mpitwin::comm
