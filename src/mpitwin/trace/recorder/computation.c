#define _GNU_SOURCE
#include "mpitwin/trace/recorder/computation.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
  most_threads = 512,
  // Asking Linux about a thread takes a microsecond, and a shorter stretch hides no long wait.
  nanoseconds_worth_asking = 20000,
  nanoseconds_worth_counting_threads = 200000
};

struct Thread {
  long id;
  // Its scheduler statistics; -1 for a thread of the MPI library.
  int file;
  uint64_t ran;
  uint64_t queued;
};

static struct Thread threads[most_threads];
static int known_threads;
static int computing_threads;
static int thread_directory = -1;
static uint64_t stretch_began;
static uint64_t clock_offset;
static __thread long own_id;

static uint64_t nanoseconds_on(clockid_t clock) {
  struct timespec time = {0, 0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

uint64_t clock_now(void) { return nanoseconds_on(CLOCK_MONOTONIC) + clock_offset; }

static void add_thread(long id, int computes) {
  for (int i = 0; i < known_threads; ++i) {
    if (threads[i].id == id) return;
  }
  if (known_threads == most_threads) return;
  char path[64];
  snprintf(path, sizeof path, "%ld/schedstat", id);
  const int file = computes ? openat(thread_directory, path, O_RDONLY | O_CLOEXEC) : -1;
  threads[known_threads++] = (struct Thread){id, file, 0, 0};
  computing_threads += file >= 0;
}

static void add_new_threads(int compute) {
  DIR* const listing = opendir("/proc/self/task");
  if (listing == NULL) return;
  for (const struct dirent* entry; (entry = readdir(listing)) != NULL;) {
    if (entry->d_name[0] != '.') add_thread(strtol(entry->d_name, NULL, 10), compute);
  }
  closedir(listing);
}

static int threads_have_changed(void) {
  struct stat directory;
  return fstat(thread_directory, &directory) == 0 && (int)directory.st_nlink != known_threads + 2;
}

void note_threads_before_init(void) {
  clock_offset = nanoseconds_on(CLOCK_REALTIME) - nanoseconds_on(CLOCK_MONOTONIC);
  thread_directory = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  add_new_threads(1);
}

void note_threads_after_init(void) { add_new_threads(0); }

// False if the thread has ended.
static int update(struct Thread* thread) {
  char text[96];
  const ssize_t length = pread(thread->file, text, sizeof text - 1, 0);
  if (length <= 0) return 0;
  text[length] = '\0';
  char* rest = text;
  thread->ran = strtoull(text, &rest, 10);
  thread->queued = strtoull(rest, NULL, 10);
  // That running time is only as of the last tick. This is how Linux numbers a thread's own clock.
  if (computing_threads > 1) thread->ran = nanoseconds_on((clockid_t)(-8 * (thread->id + 1) + 6));
  return 1;
}

static uint64_t minus(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }

// A stretch cannot be shorter than its busiest thread ran, nor than is left without any thread's
// waits; and it is no longer than is left without the caller's own.
static uint64_t without_queueing(uint64_t passed) {
  if (own_id == 0) own_id = syscall(SYS_gettid);
  uint64_t busiest = 0;
  uint64_t all_queued = 0;
  uint64_t own_queued = 0;
  for (int i = known_threads; i-- > 0;) {
    struct Thread* const thread = &threads[i];
    const struct Thread before = *thread;
    if (thread->file < 0) continue;
    if (!update(thread)) {
      close(thread->file);
      --computing_threads;
      *thread = threads[--known_threads];
      continue;
    }
    const uint64_t ran = minus(thread->ran, before.ran);
    const uint64_t queued = minus(thread->queued, before.queued);
    if (ran > busiest) busiest = ran;
    if (thread->id == own_id) own_queued = queued;
    all_queued += queued;
  }
  const uint64_t most = minus(passed, own_queued);
  const uint64_t least = minus(passed, all_queued);
  return busiest > most ? most : busiest > least ? busiest : least;
}

uint64_t end_stretch(uint64_t now) {
  const uint64_t passed = minus(now, stretch_began);
  stretch_began = now;
  if (passed < (uint64_t)computing_threads * nanoseconds_worth_asking) return passed;
  if (passed > nanoseconds_worth_counting_threads && threads_have_changed()) add_new_threads(1);
  const uint64_t computed = without_queueing(passed);
  stretch_began = clock_now();
  return computed;
}
