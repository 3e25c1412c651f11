#include "mpitwin/kernels/runner/binding.hpp"

#include <hwloc.h>

#include <cstdlib>
#include <map>
#include <memory>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/index.hpp"
#include "mpitwin/kernels/runner/resources.hpp"

namespace mpitwin::runner {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap empty_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

std::string as_list(const Bitmap& bitmap) {
  char* text = nullptr;
  hwloc_bitmap_list_asprintf(&text, bitmap.get());
  return std::unique_ptr<char, void (*)(void*)>(text, std::free).get();
}

/// This machine, and the calling thread's place on it. The library's own threads stay as they are.
class Processors {
 public:
  Processors() {
    hwloc_topology_init(&topology_);
    // Numbers are then the same in every cgroup of the machine.
    hwloc_topology_set_flags(topology_, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    // That back end visits every CPU in turn, and Linux tells all that is needed.
    hwloc_topology_set_components(topology_, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology_) != 0) throw RunError("hwloc cannot read this machine");
  }
  Processors(const Processors&) = delete;
  Processors& operator=(const Processors&) = delete;
  ~Processors() { hwloc_topology_destroy(topology_); }

  int cores() const { return static_cast<int>(hwloc_get_nbobjs_by_depth(topology_, core_depth())); }

  kernels::Seat seat() const {
    const auto list = [this](hwloc_obj_type_t type) {
      return numbers_of(mine_at(hwloc_get_type_depth(topology_, type)));
    };
    return {.cpus = as_list(my_cpus()),
            .cores = numbers_of(mine_at(core_depth())),
            .caches = list(HWLOC_OBJ_L3CACHE),
            .numa_domains = list(HWLOC_OBJ_NUMANODE),
            .sockets = list(HWLOC_OBJ_PACKAGE),
            .cpu_count = hwloc_bitmap_weight(my_cpus().get()),
            .core_count = count_of(mine_at(core_depth()))};
  }

  /// Takes share number `turn` of `sharers`. A refusal shows in the seat.
  void narrow(int turn, int sharers) const {
    for (const int depth : {core_depth(), hwloc_get_type_depth(topology_, HWLOC_OBJ_PU)}) {
      const std::vector<hwloc_obj_t> shares = mine_at(depth);
      if (count_of(shares) < sharers) continue;
      const Bitmap cpus = my_cpus();
      hwloc_bitmap_and(cpus.get(), cpus.get(), shares[at(turn)]->cpuset);
      hwloc_set_cpubind(topology_, cpus.get(), HWLOC_CPUBIND_THREAD);
      return;
    }
  }

 private:
  int core_depth() const { return hwloc_get_type_or_below_depth(topology_, HWLOC_OBJ_CORE); }

  Bitmap my_cpus() const {
    Bitmap cpus = empty_bitmap();
    if (hwloc_get_cpubind(topology_, cpus.get(), HWLOC_CPUBIND_THREAD) != 0)
      hwloc_bitmap_copy(cpus.get(), hwloc_topology_get_allowed_cpuset(topology_));
    return cpus;
  }

  std::vector<hwloc_obj_t> mine_at(int depth) const {
    const Bitmap cpus = my_cpus();
    std::vector<hwloc_obj_t> objects;
    for (unsigned i = 0; i < hwloc_get_nbobjs_by_depth(topology_, depth); ++i) {
      hwloc_obj_t object = hwloc_get_obj_by_depth(topology_, depth, i);
      if (hwloc_bitmap_intersects(object->cpuset, cpus.get()) != 0) objects.push_back(object);
    }
    return objects;
  }

  static std::string numbers_of(const std::vector<hwloc_obj_t>& objects) {
    const Bitmap numbers = empty_bitmap();
    for (hwloc_obj_t object : objects) hwloc_bitmap_set(numbers.get(), object->logical_index);
    return as_list(numbers);
  }

  hwloc_topology_t topology_ = nullptr;
};

struct Share {
  int turn = 0;
  int sharers = 0;
};

std::vector<Share> shares_of(const std::vector<std::string>& places) {
  std::map<std::string, int> sharers;
  std::vector<Share> shares(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) shares[i].turn = sharers[places[i]]++;
  for (std::size_t i = 0; i < places.size(); ++i) shares[i].sharers = sharers[places[i]];
  return shares;
}

}  // namespace

Binding take_seat(const comm::Team& world, bool binds) {
  const Processors machine;
  const std::vector<std::string> places =
      world.gather_text(machine_identity() + ' ' + machine.seat().cpus);
  const std::vector<Share> shares =
      world.broadcast(binds ? shares_of(places) : std::vector<Share>());
  if (!shares.empty()) {
    const Share& mine = shares[at(world.index())];
    machine.narrow(mine.turn, mine.sharers);
  }
  return {machine.seat(), machine.cores()};
}

}  // namespace mpitwin::runner
