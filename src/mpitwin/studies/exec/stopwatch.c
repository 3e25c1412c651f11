// Preloaded into each rank of a natively built program, this reports the time from the end of
// MPI_Init to the start of MPI_Finalize. These calls take no handles, so one build suits every MPI
// library. Fortran's bindings go straight to the PMPI names, hence both.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double began = -1;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int init(const char* name, int* argc, char*** argv) {
  const int status = ((int (*)(int*, char***))dlsym(RTLD_NEXT, name))(argc, argv);
  began = now();
  return status;
}

static int init_thread(const char* name, int* argc, char*** argv, int required, int* provided) {
  const int status =
      ((int (*)(int*, char***, int, int*))dlsym(RTLD_NEXT, name))(argc, argv, required, provided);
  began = now();
  return status;
}

static int finalize(const char* name) {
  // In whole nanoseconds, which no locale spells differently.
  if (began >= 0) fprintf(stderr, "@mpitwin-elapsed %.0fe-9\n", (now() - began) * 1e9);
  began = -1;
  return ((int (*)(void))dlsym(RTLD_NEXT, name))();
}

int MPI_Init(int* argc, char*** argv) { return init(__func__, argc, argv); }
int PMPI_Init(int* argc, char*** argv) { return init(__func__, argc, argv); }

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return init_thread(__func__, argc, argv, required, provided);
}
int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return init_thread(__func__, argc, argv, required, provided);
}

int MPI_Finalize(void) { return finalize(__func__); }
int PMPI_Finalize(void) { return finalize(__func__); }
