// Runs on four ranks, after a plain MPI_Init. Every rank reports its own failures.
#include <gtest/gtest.h>
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  return MPI_Finalize() + status;
}
