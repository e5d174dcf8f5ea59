#include <unistd.h>

#include <chrono>
#include <thread>

#include <tegula/mpi.hpp>

#include "tests/support/calls.hpp"

namespace tegula::test {
namespace {

std::atomic<int> polls = 0;
std::atomic<int> foreign_polls = 0;

class OnRanks : public testing::Test {
  void SetUp() override {
    if (ctx().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  }
};

void expect_working(const Context& context) {
  const Dense a = noise(Type::f64, 20, 12);
  expect_qr(a, qr(matrix_of<double>(a, {6}, context)));
}

TEST_F(OnRanks, CallsMpiOnlyDuringCallsAndOnTheCallersThread) {
  expect_working(ctx());
  const int before = polls;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  EXPECT_GT(before, 0);
  EXPECT_EQ(polls, before);
  EXPECT_EQ(foreign_polls, 0);
}

TEST_F(OnRanks, LeavesErrorHandlersAndMessagesToTheHost) {
  const int next = (ctx().rank() + 1) % ctx().ranks();
  const int mine = 1000 + ctx().rank();
  MPI_Request sending = MPI_REQUEST_NULL;
  MPI_Isend(&mine, 1, MPI_INT, next, 0, MPI_COMM_WORLD, &sending);
  expect_working(ctx());
  int received = 0;
  MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&sending, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, 1000 + ((ctx().rank() + ctx().ranks() - 1) % ctx().ranks()));

  for (MPI_Comm communicator : {MPI_COMM_WORLD, MPI_COMM_SELF}) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(communicator, &handler);
    EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
  }
}

TEST_F(OnRanks, InvolvesNoRankOutsideItsCommunicatorWhichMayBeFreed) {
  const int half = ctx().rank() % 2;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, -ctx().rank(), &part);
  for (int turn = 0; turn <= half; ++turn) {  // The halves make different numbers of contexts and calls.
    const Context context(part, options());
    if (turn == half) MPI_Comm_free(&part);
    EXPECT_EQ(context.ranks(), ctx().ranks() / 2);
    expect_working(context);
  }
  expect_working(ctx());
}

TEST_F(OnRanks, TwoHalvesWorkAtOnceAndThenTheWorld) {
  const int half = ctx().rank() % 2;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, 0, &part);
  const Context ours(part, options());
  MPI_Comm_free(&part);
  const Dense a = regular(Type::f64, 24 + (7 * half));
  const auto matrix = matrix_of<double>(a, {5}, ours);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (half == turn) {
      expect_qr(a, qr(matrix));
    } else {
      expect_solution(Type::f64, a, a, dense_of(solve(matrix, matrix).x()));
    }
    expect_working(make_context(options()));
  }
}

TEST_F(OnRanks, NoticesArgumentsThatDiffer) {
  const Index mine = ctx().rank() == 1 ? 9 : 10;
  const auto a = identity<double>(ctx(), 10, 10);
  const auto expect_refused = [](const std::function<void()>& call) {
    EXPECT_THAT(thrown<InvalidArgument>(call), testing::HasSubstr("the ranks disagree"));
  };
  expect_refused([&] { Matrix<double>(ctx(), mine, 4); });
  expect_refused([&] { (void)qr(a.block(0, 0, mine, 4)); });
  expect_refused([&] { (void)qr(a, {.tile = mine}); });
  expect_refused([&] { mine == 9 ? (void)norm(a) : (void)qr(a); });
  expect_working(ctx());
}

// The caller's thread begins these calls, and the workers take over where a tile must travel.
TEST_F(OnRanks, SolvesWithSmallMatricesOfDifferentRanks) {
  const Dense a = definite(Type::f64, 20);
  const Dense b = noise(Type::f64, 20, 3);
  const auto on_first = matrix_of<double>(a, {});
  const auto on_last = matrix_of<double>(b, {20, {1, 1}, 0, 0, {ctx().ranks() - 1}});
  using enum SolveMethod;
  for (const SolveMethod method : {lu, cholesky, pivoted, mixed, svd})
    expect_solution(Type::f64, a, b, dense_of(solve(on_first, on_last, {method}).x()));
}

TEST_F(OnRanks, ASmallCallThatRunsOutOfMemoryLeavesNoRankWaiting) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "the cap is on the host's memory";
  constexpr Index n = 32;
  const Dense a = definite(Type::f64, n);
  int failures = 0;
  int successes = 0;
  for (std::size_t halves = 5; halves <= 96; halves += 1 + (halves / 8)) {
    ContextOptions capped = options();
    if (ctx().rank() == 0) capped.host_memory = halves * n * n * sizeof(double) / 2;
    const Context context = make_context(capped);
    const auto on_first = matrix_of<double>(a, {}, context);
    const auto on_last = matrix_of<double>(a, {n, {1, 1}, 0, 0, {ctx().ranks() - 1}}, context);
    try {
      expect_solution(Type::f64, a, a, dense_of(solve(on_first, on_last, {SolveMethod::pivoted}).x()));
      ++successes;
    } catch (const ResourceError& error) {
      EXPECT_THAT(error.what(), testing::EndsWith("(on rank 0)"));
      ++failures;
    }
    EXPECT_NEAR(norm(on_last, Norm::one), norm1(a), 1e-13 * norm1(a));
  }
  EXPECT_GT(failures, 0);
  EXPECT_GT(successes, 0);
}

TEST_F(OnRanks, DestructorsNeedNoOtherRank) {
  auto f = std::optional(qr(random<double>(make_context(options()), 20, 20, 1, small_tiles())));
  if (ctx().rank() == 0) f.reset();
  MPI_Barrier(MPI_COMM_WORLD);
  expect_working(ctx());
}

TEST_F(OnRanks, RefusesTheNullCommunicator) { EXPECT_THROW(Context{MPI_COMM_NULL}, InvalidArgument); }

}  // namespace
}  // namespace tegula::test

// Through MPI's profiling interface, the library's polls come here first.
extern "C" int MPI_Testsome(int incount, MPI_Request* array_of_requests, int* outcount, int* array_of_indices,
                            MPI_Status* array_of_statuses) {
  ++(gettid() == getpid() ? tegula::test::polls : tegula::test::foreign_polls);
  return PMPI_Testsome(incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}
