// A user of ScaLAPACK with an error handler of its own. It passes only if the drop-in takes its calls.
#include <unistd.h>

#include "plugin.h"

void Cblacs_pinfo(int* process, int* processes);
void Cblacs_get(int handle, int what, int* value);
void Cblacs_gridinit(int* handle, const char* order, int rows, int cols);
void Cblacs_exit(int keep_mpi);
Routine pdgesv_, pdgeqrf_;

static int refused;

void pxerbla_(const int* handle, const char* routine, const int* position, size_t length) {
  (void)handle, (void)routine, (void)length;
  refused = *position;
}

void run(Caller* call) {
  if (call == NULL) call = call_from_here;
  int process, processes, grid;
  Cblacs_pinfo(&process, &processes);
  Cblacs_get(-1, 0, &grid);
  Cblacs_gridinit(&grid, "Row", 1, processes);
  EXPECT(chdir("/") == 0);  // LD_PRELOAD may be relative.

  // The first process holds everything.
  int one = 1, n = 2, minus_one = -1, info = 99, pivots[4];
  int a_desc[] = {1, grid, n, n, n, n, 0, 0, n}, b_desc[] = {1, grid, n, 1, n, n, 0, 0, n};
  double a[] = {1, 2, 3, 2}, b[] = {7, 6}, tau[2], work = 0;
  call(pdgesv_, (void* [12]){&n, &one, a, &one, &one, a_desc, pivots, b, &one, &one, b_desc, &info});
  EXPECT(info == 0 && (process != 0 || (b[0] == 1 && b[1] == 2)));

  // ScaLAPACK answers the query, and asks for a block or more. Only the drop-in can do with less.
  call(pdgeqrf_, (void* [12]){&n, &n, a, &one, &one, a_desc, tau, &work, &minus_one, &info});
  EXPECT(info == 0 && work >= n * n);
  call(pdgeqrf_, (void* [12]){&n, &n, a, &one, &one, a_desc, tau, &work, &one, &info});
  EXPECT(info == 0);

  call(pdgesv_, (void* [12]){&n, &minus_one, a, &one, &one, a_desc, pivots, b, &one, &one, b_desc, &info});
  EXPECT(info == -2 && refused == 2);
  Cblacs_exit(0);
}
