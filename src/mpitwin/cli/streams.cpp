#include "mpitwin/cli/streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "mpitwin/base/error.hpp"

namespace mpitwin::cli {
namespace {

struct Outlet {
  int descriptor;
  /// The errno of the first write that failed.
  int error = 0;
};

Outlet standard_output{STDOUT_FILENO};
Outlet standard_error{STDERR_FILENO};

ssize_t write_to_outlet(void* cookie, const char* text, std::size_t length) {
  Outlet& outlet = *static_cast<Outlet*>(cookie);
  for (std::size_t done = 0; done < length && outlet.error == 0;) {
    const ssize_t written = write(outlet.descriptor, text + done, length - done);
    if (written >= 0) {
      done += static_cast<std::size_t>(written);
    } else if (errno != EINTR) {
      outlet.error = errno;
    }
  }
  return static_cast<ssize_t>(length);
}

std::FILE* stream_to(Outlet& outlet, int buffering) {
  // A closed descriptor's number would be given to the next file that is opened.
  if (fcntl(outlet.descriptor, F_GETFD) < 0) dup2(open("/dev/null", O_WRONLY), outlet.descriptor);
  std::FILE* const stream = fopencookie(&outlet, "w", {.write = write_to_outlet});
  std::setvbuf(stream, nullptr, buffering, BUFSIZ);
  return stream;
}

}  // namespace

void make_printing_harmless() {
  // A handler and not SIG_IGN, which the programs that we start would inherit.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  stdout = stream_to(standard_output, isatty(STDOUT_FILENO) != 0 ? _IOLBF : _IOFBF);
  stderr = stream_to(standard_error, _IONBF);
}

void finish_printing() {
  std::fflush(stdout);
  if (standard_output.error == 0 || standard_output.error == EPIPE) return;
  throw InputError(
      fmt::format("cannot write to standard output: {}", std::strerror(standard_output.error)));
}

}  // namespace mpitwin::cli
