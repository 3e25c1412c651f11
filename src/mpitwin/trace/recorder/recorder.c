// Preloaded into each rank, this logs the program's MPI calls. One build suits Open MPI and MPICH's
// family. Fortran's bindings may go straight to the PMPI names, hence both.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "mpitwin/trace/recorder/computation.h"
#include "mpitwin/trace/recorder/describe.h"

// So short a stretch between two polls is the loop that waits, and no work.
enum { nanoseconds_of_spinning = 1000 };

static int log_file = -1;
static char buffer[1 << 20];
static size_t buffered;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The call whose entries are being logged. Only another thread's can cut in.
static const struct Call* open_call;
static uint64_t latest_time;
// A run of polls that found nothing is logged as one call.
static struct LogEntry failed_polls;
static uint64_t failed_polls_end;
// Libraries call their own interface, as for MPI-IO.
static __thread __attribute__((tls_model("initial-exec"))) int is_in_mpi;

static void stop_logging(void) {
  close(log_file);
  log_file = -1;
}

static void write_buffer(void) {
  for (size_t done = 0; log_file >= 0 && done < buffered;) {
    const ssize_t written = write(log_file, buffer + done, buffered - done);
    if (written > 0) {
      done += (size_t)written;
    } else if (errno != EINTR) {
      perror("mpitwin: cannot write the trace");
      stop_logging();
    }
  }
  buffered = 0;
}

static void log_bytes(const void* bytes, size_t count) {
  if (buffered + count > sizeof buffer) write_buffer();
  memcpy(buffer + buffered, bytes, count);
  buffered += count;
}

void log_entry(struct LogEntry entry) { log_bytes(&entry, sizeof entry); }
void log_word(uint64_t word) { log_bytes(&word, sizeof word); }

static void log_in_order(struct LogEntry entry) {
  if (entry.time > latest_time) latest_time = entry.time;
  entry.time = latest_time;
  log_entry(entry);
}

static void log_failed_polls(void) {
  if (failed_polls.tag == 0) return;
  log_in_order(failed_polls);
  log_in_order((struct LogEntry){.kind = entry_leave, .time = failed_polls_end});
  failed_polls.tag = 0;
}

static void cut_in(uint64_t time) {
  if (open_call != NULL)
    log_in_order((struct LogEntry){.kind = entry_leave, .flag = 1, .time = time});
  open_call = NULL;
}

static struct LogEntry entering(const struct Call* call) {
  return (struct LogEntry){.kind = entry_enter,
                           .call = (uint16_t)call->number,
                           .time = call->began,
                           .computation = call->computation};
}

static void open_entries_of(struct Call* call) {
  if (open_call == call) return;
  cut_in(call->began);
  log_failed_polls();
  log_in_order(entering(call));
  call->computation = 0;
  open_call = call;
}

static void count_failed_poll(const struct Call* call, uint64_t now) {
  cut_in(call->began);
  if (failed_polls.tag == INT32_MAX) log_failed_polls();
  if (failed_polls.tag == 0) {
    failed_polls = entering(call);
  } else {
    failed_polls.computation += call->computation;
  }
  ++failed_polls.tag;
  failed_polls_end = now;
}

static void begin(struct Call* call) {
  pthread_mutex_lock(&lock);
  call->began = clock_now();
  call->computation = end_stretch(call->began);
  prepare_call(call);
  if ((call->kind->traits & trait_polls) == 0) {
    open_entries_of(call);
    describe_beginning(call);
  } else if (failed_polls.tag > 0 && call->computation < nanoseconds_of_spinning) {
    call->computation = 0;
  }
  pthread_mutex_unlock(&lock);
}

static void end(struct Call* call, int succeeded) {
  pthread_mutex_lock(&lock);
  const int is_idle = succeeded && found_nothing(call);
  if (!is_idle) open_entries_of(call);
  if (!is_idle && succeeded) describe_outcome(call);
  if (call->allocated != NULL) free(call->allocated);
  // The disk's time must not pass for computation.
  if (buffered > sizeof buffer - 4096) write_buffer();
  const uint64_t now = clock_now();
  if (is_idle) {
    count_failed_poll(call, now);
  } else {
    log_in_order((struct LogEntry){.kind = entry_leave, .time = now});
    open_call = NULL;
  }
  end_stretch(now);
  pthread_mutex_unlock(&lock);
}

static void start_logging(struct Call* call) {
  const char* const directory = getenv(MPITWIN_LOG_VARIABLE);
  char* path = NULL;
  if (directory == NULL || !find_library() ||
      asprintf(&path, "%s/%d", directory, rank_in(library.world)) < 0)
    return;
  log_file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (log_file < 0) fprintf(stderr, "mpitwin: cannot write %s: %s\n", path, strerror(errno));
  free(path);
  note_threads_after_init();

  struct utsname machine = {0};
  uname(&machine);
  enum { name_words = 8 };
  log_entry((struct LogEntry){.kind = entry_host, .words = name_words});
  log_bytes(machine.nodename, name_words * sizeof(uint64_t));
  open_entries_of(call);
  describe_communicator(library.world, library.world, 0);
  describe_communicator(library.self, library.self, 0);
  end(call, 0);
}

#define WORDS(w) w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7), w(8), w(9), w(10), w(11), w(12)
#define PARAMETER(i) Word word##i
#define NAME(i) word##i
#define ELEMENT(i) arguments[i]

// Words beyond a function's own are whatever the caller left there, and are ignored.
static int forward(void* function, const Word* arguments) {
  return ((int (*)(WORDS(PARAMETER)))function)(WORDS(ELEMENT));
}

static int intercept(void* function, enum CallNumber number, int is_wide, Word* arguments) {
  const struct CallKind* const kind = &call_kinds[number];
  if (is_in_mpi || (log_file < 0 && kind->family != family_init))
    return forward(function, arguments);
  struct Call call;  // its room is too large to clear for every call
  call.number = number;
  call.kind = kind;
  call.is_wide = is_wide;
  call.arguments = arguments;
  call.computation = 0;
  call.allocated = NULL;
  is_in_mpi = 1;
  if (kind->family == family_init) {
    note_threads_before_init();
    call.began = clock_now();
  } else {
    begin(&call);
  }
  if (kind->family == family_finalize) {  // a launcher may kill the rank as soon as another ends
    end(&call, 1);
    write_buffer();
    stop_logging();
  }
  const int status = forward(function, arguments);
  if (kind->family == family_init) {
    if (status == 0) start_logging(&call);
  } else if (kind->family != family_finalize) {
    end(&call, status == 0);
  }
  is_in_mpi = 0;
  return status;
}

#define INTERCEPT(symbol, name, is_wide)                                \
  __attribute__((visibility("default"))) int symbol(WORDS(PARAMETER)) { \
    static void* function;                                              \
    if (function == NULL) function = dlsym(RTLD_NEXT, #symbol);         \
    Word arguments[most_arguments] = {WORDS(NAME)};                     \
    return intercept(function, name, is_wide, arguments);               \
  }
#define CALL(name, family, traits, argument) \
  INTERCEPT(MPI_##name, call_##name, 0)      \
  INTERCEPT(PMPI_##name, call_##name, 0)     \
  INTERCEPT(MPI_##name##_c, call_##name, 1)  \
  INTERCEPT(PMPI_##name##_c, call_##name, 1)
#include "mpitwin/trace/recorder/calls.h"
