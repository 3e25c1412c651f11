// Preloaded into MPICH's launcher and ranks on an emulated cluster. MPICH has no settings for
// these.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <unistd.h>

// A rank that polls in vain gives its core to one that has work: there are more ranks than cores.
int epoll_wait(int epfd, struct epoll_event* events, int maxevents, int timeout) {
  const int ready = epoll_pwait(epfd, events, maxevents, timeout, NULL);
  if (ready == 0 && timeout == 0) sched_yield();
  return ready;
}

// Linux schedules each session as a group, and a rank can yield only within its own. To stop a
// rank, the launcher needs no more than a process group.
pid_t setsid(void) { return setpgid(0, 0) == 0 ? getpid() : -1; }

// MPICH 4.0 over UCX's TCP transport hangs unless all ranks enter MPI_Finalize with nothing in
// flight.
static int finalize(const char* name) {
  const int world = 0x44000000;  // MPI_COMM_WORLD, fixed by MPICH's binary interface
  ((int (*)(int))dlsym(RTLD_NEXT, "PMPI_Barrier"))(world);
  usleep(100000);
  return ((int (*)(void))dlsym(RTLD_NEXT, name))();
}

int MPI_Finalize(void) { return finalize(__func__); }
int PMPI_Finalize(void) { return finalize(__func__); }
