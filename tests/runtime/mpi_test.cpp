#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>

#include <tegula/mpi.hpp>

#include "runtime/context/environment.hpp"
#include "tests/support/calls.hpp"

namespace tegula::test {
namespace {

std::atomic<int> polls = 0;
std::atomic<int> foreign_polls = 0;
std::atomic<int> communicators = 0;  ///< Duplicates, less those that were freed.
std::atomic<int> most_requests = 0;
std::atomic<int> overlapping_receives = 0;

class OnRanks : public testing::Test {
  void SetUp() override {
    if (ctx().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  }
};

void expect_working(const Context& context) {
  const Dense a = noise(Type::f64, 20, 12);
  expect_qr(a, qr(matrix_of<double>(a, {6}, context)));
}

TEST_F(OnRanks, CallsMpiOnlyDuringCallsAndOnTheThreadOfItsTransport) {
  expect_working(ctx());
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  const int before = polls + foreign_polls;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  EXPECT_EQ(polls + foreign_polls, before);
  EXPECT_EQ(polls > 0, ctx().transport() == "direct");
  EXPECT_EQ(foreign_polls > 0, ctx().transport() == "starpu");
}

TEST_F(OnRanks, TakesTheTransportThatIsForcedOrSaysWhyNot) {
  const auto forcing = [](const char* name) {
    const detail::ScopedEnvironment forced(std::vector<detail::ScopedEnvironment::Setting>{{"TEGULA_TRANSPORT", name}});
    return make_context(options());
  };
  const Context direct = forcing("direct");
  EXPECT_EQ(direct.transport(), "direct");
  expect_working(direct);
  using testing::HasSubstr;
  EXPECT_THAT(thrown<InvalidArgument>([&] { forcing(on_last_rank() ? "tcp" : ""); }), HasSubstr("starpu or direct"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { forcing(on_last_rank() ? "starpu" : "direct"); }), HasSubstr("disagree"));
  if (ctx().transport() == "starpu") return;
  EXPECT_THAT(thrown<ResourceError>([&] { forcing("starpu"); }), HasSubstr("TEGULA_TRANSPORT is starpu, but"));
}

TEST_F(OnRanks, KeepsFewSendsOpen) {
  if (ctx().transport() != "direct" || ctx().gpus() > 0) GTEST_SKIP() << "counts the calling thread's requests";
  const auto a = random<double>(ctx(), 2, 4000, 1, {2, {1, 1}});
  const auto b = random<double>(ctx(), 4000, 2, 1, {2, {1, 1}});
  Matrix<double> c(ctx(), 2, 2, {2, {1, 1}, 0, 0, {1}});
  most_requests = 0;
  multiply(1.0, a, b, 0.0, c);
  if (ctx().rank() != 0) return;
  EXPECT_THAT(most_requests.load(), testing::AllOf(testing::Gt(0), testing::Le(65)));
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
  const double real = 1;
  const std::complex<float> as_wide = 1;
  expect_refused([&] { (void)(mine == 9 ? norm(view(ctx(), &real, 1, 1)) : norm(view(ctx(), &as_wide, 1, 1))); });
  expect_working(ctx());
}

TEST_F(OnRanks, ABadArgumentOfOneRankIsRefusedOnAll) {
  auto a = identity<double>(ctx(), 10, 10);
  const auto f = qr(a);
  const auto expect_refused = [](const std::string& words, const std::function<void()>& call) {
    EXPECT_THAT(thrown<InvalidArgument>(call), testing::AllOf(testing::HasSubstr(words), testing::EndsWith("rank 1)")));
  };
  const bool bad = ctx().rank() == 1;
  std::vector<double> memory(36);
  expect_refused("do not lie within", [&] { (void)lu(a.block(bad ? 7 : 0, 0, 4, 4).block(0, 0, 2, 2)); });
  const Index order = bad ? Index{1} << 60 : 4;
  expect_refused("do not lie within", [&] { add_to_diagonal(a.block(0, 0, order, order), 1); });
  auto triplets = svd(a);
  const Matrix<double> u = bad ? std::move(triplets).u() : Matrix<double>();
  expect_refused("moved from", [&] { save(triplets, scratch_folder() / "moved"); });  // NOLINT(*-use-after-move)
  expect_refused("thin or full", [&] { (void)f.q(bad ? Vectors::none : Vectors::thin); });
  expect_refused("negative", [&] { (void)Batch<double>(ctx(), bad ? -1 : 1, 3, 3); });
  expect_refused("overlap", [&] { (void)eigh(batch_view(ctx(), memory.data(), 4, 3, 3, 3, bad ? 8 : 9)); });
  const Matrix<double> taken = bad ? std::move(a) : Matrix<double>();
  expect_refused("moved from", [&] { (void)qr(a); });      // NOLINT(*-use-after-move)
  expect_refused("moved from", [&] { (void)gather(a); });  // NOLINT(*-use-after-move)

  auto left = f;
  const auto moved = bad ? std::move(left) : f;  // NOLINT(performance-move-const-arg): that it copies is the point.
  EXPECT_EQ(dense_of(left.r()), dense_of(moved.r()));  // NOLINT(*-use-after-move)
}

TEST_F(OnRanks, RefusesAThreadThatMpiDoesNotAdmit) {
  int level = 0;
  MPI_Query_thread(&level);
  if (level >= MPI_THREAD_SERIALIZED) GTEST_SKIP() << "MPI admits any thread";
  auto beside = std::async(std::launch::async, [] { return thrown<InvalidArgument>([] { expect_working(ctx()); }); });
  EXPECT_THAT(beside.get(), testing::HasSubstr("MPI_THREAD_SERIALIZED"));
}

TEST_F(OnRanks, AForkedChildCannotUseThem) {
  const pid_t child = fork();
  if (child == 0) std::_Exit(thrown<ResourceError>([] { expect_working(ctx()); }).empty() ? 1 : 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(OnRanks, FreesACommunicatorOnlyOnceAllRanksAreDoneWithIt) {
  std::optional first = make_context(options());
  const int before = communicators;
  if (ctx().rank() == 0) first.reset();
  const Context second = make_context(options());
  EXPECT_EQ(communicators, before + 1);
  first.reset();
  const Context third = make_context(options());
  EXPECT_EQ(communicators, before + 1);
}

TEST_F(OnRanks, AFailurePostsNoReceiveWhoseEntriesOverlap) {
  ContextOptions cancelling = options();
  std::optional<Context> context;
  cancelling.progress_seconds = 0;
  cancelling.progress = [&](const Progress& progress) {
    if (progress.routine == "qr" && progress.fraction && context->rank() == 0) context->cancel();
  };
  context = make_context(cancelling);
  EXPECT_THROW((void)qr(random<double>(*context, 120, 120, 1, small_tiles())), Cancelled);
  EXPECT_EQ(overlapping_receives, 0);
}

TEST_F(OnRanks, SendsALargeTileWhole) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "too long for simulated devices";
  const Distribution last{2100, {1, 1}, 0, 0, {ctx().ranks() - 1}};  // It travels in three pieces.
  const auto a = random<double>(ctx(), 2100, 2100, 1, {2100, {1, 1}});
  EXPECT_TRUE(gather(redistribute(a, last), 0) == gather(a, 0));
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

// Through MPI's profiling interface, the library's calls come here first.
extern "C" int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  const int status = PMPI_Comm_dup(comm, newcomm);
  const auto on_free = [](MPI_Comm, int, void*, void*) {
    --tegula::test::communicators;
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, nullptr);
  MPI_Comm_set_attr(*newcomm, key, nullptr);
  MPI_Comm_free_keyval(&key);
  ++tegula::test::communicators;
  return status;
}

extern "C" int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  MPI_Count size = 0;
  MPI_Count start = 0;
  MPI_Count extent = 0;
  MPI_Type_size_x(datatype, &size);
  MPI_Type_get_true_extent_x(datatype, &start, &extent);
  if (extent < size) ++tegula::test::overlapping_receives;
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

extern "C" int MPI_Testsome(int incount, MPI_Request* array_of_requests, int* outcount, int* array_of_indices,
                            MPI_Status* array_of_statuses) {
  ++(gettid() == getpid() ? tegula::test::polls : tegula::test::foreign_polls);
  tegula::test::most_requests = std::max(tegula::test::most_requests.load(), incount);
  return PMPI_Testsome(incount, array_of_requests, outcount, array_of_indices, array_of_statuses);
}

extern "C" int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  ++(gettid() == getpid() ? tegula::test::polls : tegula::test::foreign_polls);
  return PMPI_Test(request, flag, status);
}
