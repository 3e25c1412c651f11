// Through the libraries' control variables, which MPI's tool interface sets.
#include "mpitwin/kernels/collective/forcing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/twin/library_algorithms.hpp"

namespace mpitwin::kernels::collective {
namespace {

using ControlValues = std::vector<std::pair<std::string, int>>;

class ControlVariable {
 public:
  explicit ControlVariable(std::string name) : name_(std::move(name)) {
    require(MPI_T_cvar_get_index(name_.c_str(), &index_));
    require(MPI_T_cvar_handle_alloc(index_, nullptr, &handle_, &count_));
  }
  ControlVariable(const ControlVariable&) = delete;
  ControlVariable& operator=(const ControlVariable&) = delete;
  ~ControlVariable() { MPI_T_cvar_handle_free(&handle_); }

  /// Returns the earlier value.
  int exchange(int value) const {
    int earlier = 0;
    require(MPI_T_cvar_read(handle_, &earlier));
    require(MPI_T_cvar_write(handle_, &value));
    return earlier;
  }

  std::string text() const {
    std::string value(at(count_) + 1, '\0');
    require(MPI_T_cvar_read(handle_, value.data()));
    return value.substr(0, value.find('\0'));
  }

  std::string description() const {
    std::array<char, 4096> text{};
    int length = count_of(text);
    int none = 0;
    int ignored = 0;
    MPI_Datatype type{};
    MPI_T_enum values{};
    require(MPI_T_cvar_get_info(index_, nullptr, &none, &ignored, &type, &values, text.data(),
                                &length, &ignored, &ignored));
    return text.data();
  }

 private:
  void require(int code) const {
    if (code != MPI_SUCCESS)
      throw InputError(fmt::format("'algorithm' needs the library's parameter {}", name_));
  }

  std::string name_;
  int index_ = 0;
  int count_ = 0;
  MPI_T_cvar_handle handle_{};
};

ControlValues set_controls(ControlValues values) {
  for (auto& [name, value] : values) value = ControlVariable(name).exchange(value);
  return values;
}

/// They were set before, so this cannot fail.
void restore_controls(const ControlValues& values) {
  for (const auto& [name, value] : values) {
    int index = 0;
    int count = 0;
    MPI_T_cvar_handle handle{};
    MPI_T_cvar_get_index(name.c_str(), &index);
    MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count);
    MPI_T_cvar_write(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
}

std::string name_in_libraries(twin::Collective collective) {
  return std::string(collective == twin::Collective::broadcast ? "bcast" : name_of(collective));
}

/// The component `tuned` reads its parameters when a communicator is made.
comm::OwnedComm forced_in_open_mpi(MPI_Comm world, const twin::NamedAlgorithm& named) {
  if (!ControlVariable("coll_tuned_dynamic_rules_filename").text().empty()) {
    throw InputError(
        "'algorithm' cannot be forced while Open MPI has a rules file; set "
        "OMPI_MCA_coll_tuned_dynamic_rules_filename to nothing");
  }
  const twin::Offer& offer = *named.offer;
  const std::string name =
      fmt::format("coll_tuned_{}_algorithm", name_in_libraries(offer.collective));
  ControlValues values{{name, offer.number}};
  if (offer.collective != twin::Collective::barrier) {
    values.emplace_back(name + "_segmentsize", static_cast<int>(named.choice.segment));
    values.emplace_back(name + "_chain_fanout", named.choice.fanout);
  }
  const ControlValues earlier = set_controls(values);
  MPI_Info info{};
  MPI_Info_create(&info);
  MPI_Info_set(info, "ompi_comm_coll_preference", "tuned");  // ahead of han and its like
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup_with_info(world, info, &copy);
  MPI_Info_free(&info);
  restore_controls(earlier);
  return comm::OwnedComm(copy);
}

/// MPICH's numbers change from release to release. They count the lines "name - meaning" of the
/// variable's description, which may run into each other.
int number_in_mpich(const std::string& variable, const twin::Offer& offer) {
  const std::string description = ControlVariable(variable).description();
  const std::vector<std::string_view> words = words_of(description);
  int number = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] != "-") continue;
    for (const std::string_view name : words_of(offer.names)) {
      if (words[i - 1].ends_with(name) && !words[i - 1].ends_with('_' + std::string(name)))
        return number;
    }
    ++number;
  }
  throw InputError(fmt::format("this MPICH's {} has no value {}", variable, offer.name()));
}

ControlValues force_in_mpich(const Job& job, const twin::Offer& offer) {
  std::string prefix = "MPIR_CVAR_" + name_in_libraries(offer.collective);
  for (char& letter : prefix) letter = static_cast<char>(std::toupper(letter));
  const std::string variable = prefix + "_INTRA_ALGORITHM";
  ControlValues values{{variable, number_in_mpich(variable, offer)}};
  // Within one host the device has algorithms of its own.
  if (job.hosts.size() == 1) values.emplace_back(prefix + "_DEVICE_COLLECTIVE", 0);
  return set_controls(values);
}

}  // namespace

void allow_forcing() {
  setenv("OMPI_MCA_coll_tuned_use_dynamic_rules", "1", 1);
  int provided = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
}

ForcedAlgorithm::ForcedAlgorithm(const comm::Team& world, const Job& job,
                                 twin::Collective collective, const std::string& name)
    : world_(world.comm()) {
  const std::string& library = job.library;
  const auto named = twin::algorithm_named(library, collective, name);
  if (!named || named->offer == nullptr) throw InputError(library + " has no algorithm " + name);
  if (twin::is_mpich_itself(library)) {
    earlier_ = force_in_mpich(job, *named->offer);
  } else {
    own_ = forced_in_open_mpi(world_, *named);
  }
}

ForcedAlgorithm::~ForcedAlgorithm() { restore_controls(earlier_); }

}  // namespace mpitwin::kernels::collective
