// Calls no BLACS itself, so its link takes from a static ScaLAPACK only what the drop-in asks for, and PBLAS.
#include <mpi.h>

#include "plugin.h"

Routine pdgeqrf_;
int pdgemm_(void);  // NOLINT(readability-identifier-naming)

// It runs after the destructors of what the drop-in loads.
static void finalize(void) { MPI_Finalize(); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  atexit(finalize);
  int one = 1, two = 2, length = -1, info = 99, desc[] = {1, 0, 2, 1, 2, 2, 0, 0, 2};
  double a[] = {3, 4}, tau = 0, work = 0;
  void* arguments[12] = {&two, &one, a, &one, &one, desc, &tau, &work, &length, &info};
  call_from_here(pdgeqrf_, arguments);
  EXPECT(info == 0 && work == 1);
  EXPECT(pdgemm_() == 7);
  length = 1;
  call_from_here(pdgeqrf_, arguments);
  EXPECT(info == 0 && a[0] > -5 - 1e-14 && a[0] < -5 + 1e-14);
}
