// From the arguments of a call to the entries of the log.
#pragma once

#include "mpitwin/trace/recorder/library.h"
#include "mpitwin/trace/recorder/log.h"

enum { most_arguments = 13, few_requests = 16 };

struct Call {
  enum CallNumber number;
  const struct CallKind* kind;
  // Its counts have 64 bits, as those of MPI_Send_c.
  int is_wide;
  Word* arguments;
  uint64_t began;
  uint64_t computation;
  // The handles that it may overwrite, as they were.
  Word* handles;
  // Room for them, and for the statuses that the program ignores.
  void* allocated;
  Word room[4 * few_requests];
};

// Defined by the recorder.
void log_entry(struct LogEntry entry);
void log_word(uint64_t word);

// Before the call is made: keeps what it would destroy, and asks for its statuses.
void prepare_call(struct Call* call);
// A blocking send is logged when it begins, since another thread may hear the answer first.
void describe_beginning(const struct Call* call);
// Whether it was a test or probe that found nothing.
int found_nothing(const struct Call* call);
void describe_outcome(const struct Call* call);
void describe_communicator(Word made, Word like, Word parent);
