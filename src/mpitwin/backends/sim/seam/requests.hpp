#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mpitwin/backends/sim/seam/seam.hpp"

/// What ranks do within SMPI, call by call and request by request.
namespace mpitwin::simulator::seam {

struct Posted {
  bool is_send = false;
  /// Negative for any.
  aid_t sender = 0;
  aid_t receiver = 0;
  std::size_t bytes = 0;
  bool is_synchronous = false;
  /// By MPI_Bsend, whatever its size.
  bool is_buffered = false;
  bool is_one_sided = false;
};

/// All but `match` are called by the actor concerned.
class RequestWatcher {
 public:
  virtual ~RequestWatcher() = default;
  /// For the calls that can take time. They may nest.
  virtual void enter(const char* call, bool polls) = 0;
  virtual void leave() = 0;
  virtual void control(int level, const char* text) = 0;

  virtual void begin_post(const void* request, const Posted& posted) = 0;
  virtual void end_post() = 0;
  /// It may be told of a pair more than once, and of a probe's request.
  virtual void match(const void* send, const void* receive) = 0;
  /// The request's message has arrived, unless it is buffered or was cancelled.
  virtual void begin_completion(const void* request) = 0;
  virtual void end_completion() = 0;
};

/// Null unless somebody watches.
inline RequestWatcher* request_watcher = nullptr;

/// For each request that SMPI makes. `is_restartable` marks those of MPI_Send_init.
void note_request(const void* request, const Posted& posted, bool is_restartable);

/// Told of each flow after its factors, if it is set before `set_factors`.
inline std::function<void(double size, const simgrid::s4u::Host* from, const simgrid::s4u::Host* to,
                          const Links& links, double bandwidth_factor, double latency_factor)>
    flow_watcher;

/// Once SMPI's own ranks exist: starts an MPI job of its own, whose ranks are given its world.
/// `function` is a symbol of the loadable `module`, and gets `text` too.
void start_second_job(const std::vector<std::string>& hosts, const std::string& module,
                      const char* function, const std::string& text);

}  // namespace mpitwin::simulator::seam
