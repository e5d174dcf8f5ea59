#include "interop/scalapack/front/tally.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/// A child of it has its counts too.
static pid_t counting;

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

void count_call(struct Tally* tally, double seconds) {
  pthread_mutex_lock(&mutex);
  if (counting == 0) counting = getpid();
  ++tally->calls;
  tally->seconds += seconds;
  pthread_mutex_unlock(&mutex);
}

__attribute__((destructor)) static void print_table(void) {
  if (counting != getpid()) return;
  fprintf(stderr, "tegula:  %-9s %9s %9s %9s %9s\n", "routine", "taken", "seconds", "passed on", "seconds");
  for (struct Routine* const* routine = routines; *routine != NULL; ++routine) {
    const struct Tally taken = (*routine)->state.taken;
    const struct Tally passed = (*routine)->state.passed_on;
    if (taken.calls + passed.calls == 0) continue;
    fprintf(stderr, "tegula:  %-9s %9ld %9.3f %9ld %9.3f\n", (*routine)->name, taken.calls, taken.seconds, passed.calls,
            passed.seconds);
  }
}
