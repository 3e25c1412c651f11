// How long a rank computes: the time that passes, less what it loses to waiting for a CPU.
#pragma once

#include <stdint.h>

// Nanoseconds on a clock that never steps, set once by the time of day.
uint64_t clock_now(void);

// Before and after MPI_Init: threads that start in between are the library's, and do not compute.
void note_threads_before_init(void);
void note_threads_after_init(void);

// Ends a stretch at `now`, and returns how long it would have taken with a CPU for every thread.
uint64_t end_stretch(uint64_t now);
