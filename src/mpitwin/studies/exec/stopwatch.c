// Preloaded into each rank of a natively built program, this reports where the rank is, and the
// time from the end of MPI_Init to the start of MPI_Finalize. These calls take no handles, so one
// build suits every MPI library. Fortran's bindings go straight to the PMPI names, hence both.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

static double began = -1;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// PMPI_Comm_rank or PMPI_Comm_size of the world, or -1 in a library of neither family.
static int ask_world(const char* name) {
  void* const function = dlsym(RTLD_NEXT, name);
  void* const open_mpi_world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  const int mpich_world = 0x44000000;  // fixed by MPICH's binary interface
  int answer = -1;
  if (function == NULL) return answer;
  if (open_mpi_world != NULL) {
    ((int (*)(void*, int*))function)(open_mpi_world, &answer);
  } else if (dlsym(RTLD_DEFAULT, "MPIR_Dup_fn") != NULL) {
    ((int (*)(int, int*))function)(mpich_world, &answer);
  }
  return answer;
}

// A process that the program has spawned belongs to another world.
static int was_spawned(void) {
  void* const function = dlsym(RTLD_NEXT, "PMPI_Comm_get_parent");
  void* const open_mpi_null = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_null");
  const int mpich_null = 0x04000000;
  union {
    void* pointer;
    int number;
  } parent = {NULL};
  if (function == NULL) return 0;
  ((int (*)(void*))function)(&parent);
  return open_mpi_null != NULL ? parent.pointer != open_mpi_null : parent.number != mpich_null;
}

static void start(int status) {
  const int rank = began < 0 && status == 0 ? ask_world("PMPI_Comm_rank") : -1;
  struct utsname machine;
  if (rank >= 0 && !was_spawned() && uname(&machine) == 0) {
    const char* const node = getenv("SLURMD_NODENAME");
    fprintf(stderr, "@mpitwin-rank %d/%d/%s/%s@\n", rank, ask_world("PMPI_Comm_size"),
            node != NULL ? node : "", machine.nodename);
  }
  began = now();
}

static int init(const char* name, int* argc, char*** argv) {
  const int status = ((int (*)(int*, char***))dlsym(RTLD_NEXT, name))(argc, argv);
  start(status);
  return status;
}

static int init_thread(const char* name, int* argc, char*** argv, int required, int* provided) {
  const int status =
      ((int (*)(int*, char***, int, int*))dlsym(RTLD_NEXT, name))(argc, argv, required, provided);
  start(status);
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
