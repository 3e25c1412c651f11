#include "mpitwin/trace/recording.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "mpitwin/base/error.hpp"
#include "mpitwin/base/files.hpp"
#include "mpitwin/trace/archive.hpp"
#include "mpitwin/trace/conversion.hpp"
#include "mpitwin/trace/recorder/log.h"

namespace mpitwin::trace {

namespace fs = std::filesystem;

Recording::Recording(const std::string& out) {
  require_directory_name(out);
  anchor_ = fs::absolute(anchor_of(out));
  const fs::path events = fs::path(anchor_).replace_extension();
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(events, unreadable)) {
    if (entry.path().extension() != ".evt" && entry.path().extension() != ".def")
      throw InputError({events}, "the trace needs this directory, which holds other files");
  }
  if (fs::is_regular_file(events, unreadable))
    throw InputError({events}, "the trace needs a directory of this name");
  made_directory_ = !fs::exists(anchor_.parent_path(), unreadable);
  make_directory(anchor_.parent_path());
  std::string logs = events.string() + ".recording-XXXXXX";
  if (mkdtemp(logs.data()) == nullptr)
    throw InputError({out}, fmt::format("cannot write there: {}", std::strerror(errno)));
  logs_ = logs;
}

Recording::~Recording() {
  std::error_code ignored;
  fs::remove_all(logs_, ignored);
  if (made_directory_) fs::remove(anchor_.parent_path(), ignored);  // only if it is empty
}

std::string Recording::variable() const { return MPITWIN_LOG_VARIABLE "=" + logs_.string(); }

int Recording::logs() const {
  return static_cast<int>(std::distance(fs::directory_iterator(logs_), {}));
}

std::string Recording::finish(int ranks, const std::string& description) const {
  const fs::path made = logs_ / "archive";
  Archive archive(made, anchor_.stem(), description);
  for (int rank = 0; rank < ranks; ++rank) {
    const fs::path log = logs_ / std::to_string(rank);
    if (!fs::exists(log)) {
      throw RunError(fmt::format(
          "rank {} left no trace. The program must call MPI_Init and be linked dynamically to Open "
          "MPI or to MPICH's family, and every host must see {}",
          rank, anchor_.parent_path().string()));
    }
    convert_log(log, rank, archive);
    fs::remove(log);
  }
  archive.close();

  fs::remove(anchor_);
  fs::remove_all(fs::path(anchor_).replace_extension());
  for (const char* ending : {"", ".def", ".otf2"}) {
    const std::string name = anchor_.stem().string() + ending;
    fs::rename(made / name, anchor_.parent_path() / name);
  }
  return anchor_;
}

}  // namespace mpitwin::trace
