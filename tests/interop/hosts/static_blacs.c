// Stands in for a static ScaLAPACK, with one grid of one process.
#include <mpi.h>
#include <stdlib.h>

void blacs_gridinfo_(const int* handle, int* rows, int* cols, int* row, int* col) {
  (void)handle;
  *rows = *cols = 1;
  *row = *col = 0;
}

void blacs_get_(const int* handle, const int* what, int* value) {
  (void)handle, (void)what;
  *value = MPI_Comm_c2f(MPI_COMM_SELF);
}

void pxerbla_(void) { abort(); }
