#pragma once

#include <simgrid/forward.h>
#include <smpi/smpi.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

/// All that reaches past SimGrid's public interface, or differs between its versions 3.32 and 4.1.
/// Where this folder defines one of SimGrid's functions, the dynamic linker prefers ours.
namespace mpitwin::simulator::seam {

using Links = std::vector<simgrid::s4u::Link*>;
/// What multiplies a message's latency or bandwidth. `size` includes SMPI's envelope.
using Factor = std::function<double(double size, const simgrid::s4u::Host* from,
                                    const simgrid::s4u::Host* to, const Links& links)>;

/// SimGrid asks for a message's bandwidth factor, and at once for its latency factor.
void set_factors(const Factor& bandwidth, const Factor& latency);

/// From now on, smpi/lat-factor and smpi/bw-factor are options of their own in any SimGrid.
void declare_factor_options();
/// The name under which SimGrid must be given this option, however it is spelled.
std::string option_for(std::string_view name, std::string_view value);
/// A platform's text with `option_for` applied to its factors.
std::string with_factors_diverted(std::string platform);
/// The option network/latency-factor or network/bandwidth-factor; 1 unless it is set.
double link_factor(const char* name);
/// For a model that does not get `set_factors`, before it is made.
void leave_factors_to_simgrid(bool model_reads_tables);

/// SimGrid 4 crashes on a fat tree, torus or dragonfly that lies in no zone.
std::string with_cluster_in_zone(std::string platform);
/// A property of the platform's outermost zone, or null.
const char* platform_property(const std::string& name);
/// On the calling actor's host.
void start_actor(const std::string& name, const std::function<void()>& code);

/// Whether SimGrid has called any of our functions in place of its own. It never does if it was
/// linked with -Bsymbolic-functions.
bool has_been_overridden();

/// A message in the network.
class Flow {
 public:
  /// The one that SimGrid is creating.
  static Flow newest();
  static std::size_t count();
  static void for_each(const std::function<void(Flow)>& visit);

  /// Another may take it once this one has ended.
  const void* identity() const { return action_; }
  double bytes() const;
  double bytes_left(double now) const;
  bool has_begun_to_flow() const;
  /// Flows share a link in inverse proportion to their penalties, which begin as their latencies.
  /// Only for one that has begun to flow.
  void set_penalty(double penalty) const;
  /// Delivers one that has not begun to flow. Only from an Alarm.
  void finish() const;

 private:
  explicit Flow(simgrid::kernel::resource::Action* action) : action_(action) {}
  simgrid::kernel::resource::Action* action_;
};

/// Calls a function between the steps of SimGrid's clock.
class Alarm {
 public:
  explicit Alarm(std::function<void()> ring) : ring_(std::move(ring)) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  /// It rings once, at the earliest time that it was set to.
  void set_no_later_than(double time);

 private:
  std::function<void()> ring_;
  /// SimGrid's own, if it is set.
  void* timer_ = nullptr;
};

/// A send as a rank makes it, between two actors.
struct Send {
  aid_t sender = 0;
  aid_t receiver = 0;
  int elements = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  bool is_of_collective = false;
};
void on_send(std::function<void(const Send&)> listener);
/// Whether SimGrid has control, and not the program. Any thread may ask.
bool is_in_simgrid();
/// Called whenever a rank comes back from MPI.
void on_return_from_mpi(void (*listener)());
/// Called before SimGrid prints the backtrace of a failed assertion, as on a failed allocation.
void on_failed_assertion(void (*listener)());

/// SMPI waits for n requests by waiting n times for any of them, in n² steps, and its default
/// collectives wait for one request a rank. From now on, long lists are waited for in their order.
/// That ends at the same simulated time, provided that completing a receive takes none.
void wait_for_requests_in_order();

/// SMPI reads the thread's CPU clock on entering and leaving every MPI call, even if it does
/// not simulate computation. These system calls cost nearly as much as all the rest of a short
/// message. From now on it reads the wall clock, which needs none.
void time_ranks_by_the_wall_clock();

}  // namespace mpitwin::simulator::seam
