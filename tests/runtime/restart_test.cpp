// A program of its own, since it needs moments at which no context is alive.
#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>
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

TEST(Restart, AContextMayGoDuringACallOfAnother) {
  std::optional<Context> first(std::in_place, MPI_COMM_WORLD, ContextOptions{.gpus = 0});
  const std::string forced = first->transport();
  setenv("TEGULA_TRANSPORT", "direct", 1);
  const auto drop = [&](const Progress& progress) {
    if (progress.fraction > 0) first.reset();
  };
  const Context second(MPI_COMM_WORLD, {.gpus = 0, .progress = drop, .progress_seconds = 0});
  setenv("TEGULA_TRANSPORT", forced.c_str(), 1);
  EXPECT_EQ(qr(random<double>(second, 96, 96, 1, {6})).rows(), 96);
  EXPECT_FALSE(first);
  EXPECT_EQ(Context(MPI_COMM_WORLD, {.gpus = 0}).transport(), forced);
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
  // This hook of the host's runs after Tegula's own.
  static std::optional<tegula::Context> last;
  const auto on_finalize = [](MPI_Comm, int, void*, void*) {
    tegula::expect_usable(last.value());  // NOLINT(bugprone-unchecked-optional-access)
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  const int status = RUN_ALL_TESTS();
  last.emplace(MPI_COMM_WORLD, tegula::ContextOptions{.gpus = 0});
  MPI_Finalize();
  return testing::UnitTest::GetInstance()->Failed() ? 1 : status;
}
