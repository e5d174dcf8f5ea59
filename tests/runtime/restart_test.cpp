// A program of its own, since it needs moments at which no context is alive.
#include <gtest/gtest.h>

#include <thread>

#include <tegula/mpi.hpp>

namespace tegula {
namespace {

void expect_usable(const Context& context) {
  EXPECT_NEAR(norm(qr(random<double>(context, 16, 16, 1, {6})).q()), 4, 1e-13);
}

TEST(Restart, StartsOnPartOfTheWorldAndGrows) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
  expect_usable(Context(pair, {.gpus = 0}));
  MPI_Comm_free(&pair);
  expect_usable(Context(MPI_COMM_WORLD, {.gpus = 0}));
}

TEST(Restart, StarpuMpiCannotBeForcedBeyondTheRanksThatItRunsFor) {
  if (Context(MPI_COMM_WORLD, {.gpus = 0}).transport() != "starpu") GTEST_SKIP() << "needs StarPU-MPI";
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &pair);
  const Context first(pair, {.gpus = 0});
  MPI_Comm_free(&pair);
  EXPECT_THROW(Context(MPI_COMM_WORLD, {.gpus = 0}), ResourceError);
  expect_usable(first);
}

TEST(Restart, ReplacesAnIdleRuntimeThatHasTooFewWorkers) {
  for (const int cpus : {1, 3, 5}) {
    const Context context(MPI_COMM_WORLD, {.cpus = cpus, .gpus = 0});
    EXPECT_EQ(context.cpus(), cpus);
    expect_usable(context);
  }
}

TEST(Restart, MakesContextAfterContextBesideALiveOne) {
  const Context lasting(MPI_COMM_WORLD, {.gpus = 0});
  for (int round = 0; round < 20; ++round) expect_usable(Context(MPI_COMM_WORLD, {.gpus = 0}));
  expect_usable(lasting);
}

TEST(Restart, RunsTwoContextsOnTwoThreadsAtOnce) {
  const Context one(MPI_COMM_WORLD, {.gpus = 0});
  const Context other(MPI_COMM_WORLD, {.gpus = 0});
  const auto work = [](const Context& context) {
    for (int round = 0; round < 5; ++round) expect_usable(context);
  };
  const std::jthread beside(work, one);
  work(other);
}

}  // namespace
}  // namespace tegula

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
