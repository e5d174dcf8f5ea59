// A program with a large product, a small one, and a solve with one column. It is linked to ScaLAPACK alone.
#include <mpi.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming)
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void pdgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
             const int*, const int*, const double*, const int*, const int*, const int*, const double*, double*,
             const int*, const int*, const int*);
void pdgesv_(const int*, const int*, double*, const int*, const int*, const int*, int*, double*, const int*, const int*,
             const int*, int*);
// NOLINTEND(readability-identifier-naming)

enum { order = 512 };
static double a[order * order / 2], c[order * order / 2];
static int pivots[2 * order];

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int grid = 0, info = 0;
  Cblacs_get(-1, 0, &grid);
  Cblacs_gridinit(&grid, "R", 1, 2);
  const int one = 1, large = order, small = 8, desc[] = {1, grid, order, order, 4, 4, 0, 0, order};
  const double scalars[] = {1, 0};
  for (int k = 0; k < order * order / 2; ++k) a[k] = 1;
  pdgemm_("N", "N", &large, &large, &large, scalars, a, &one, &one, desc, a, &one, &one, desc, scalars + 1, c, &one,
          &one, desc);
  pdgemm_("N", "N", &small, &small, &small, scalars, a, &one, &one, desc, a, &one, &one, desc, scalars + 1, c, &one,
          &one, desc);
  pdgesv_(&large, &one, a, &one, &one, desc, pivots, c, &one, &one, desc, &info);
  MPI_Finalize();
  return c[0] == small && c[order - 1] == order && info == 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
