#include <cmath>

#include "codelets/cpu/packed.hpp"
#include "runtime/context/context_impl.hpp"
#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

struct PlannedJob {
  Routine routine;
  Index rows;
  Index cols;
  bool vectors = false;
};

std::vector<PlannedJob> planned_jobs(Index n) {
  return {{Routine::qr, n, n},        {Routine::qr, 40 * n, 8},      {Routine::cholesky, n, n},
          {Routine::lu, n, n},        {Routine::solve, n, n},        {Routine::solve, 2 * n, n},
          {Routine::eigh, n, n},      {Routine::eigh, n, n, true},   {Routine::svd, n, n},
          {Routine::svd, n, n, true}, {Routine::svd, n / 3, n, true}};
}

std::string name_of(const PlannedJob& job) {
  return testing::PrintToString(std::tuple(static_cast<int>(job.routine), job.rows, job.cols, job.vectors));
}

Report run_for_real(const Context& context, const PlannedJob& job, const Distribution& distribution) {
  const Dense entries =
      job.routine == Routine::cholesky ? definite(Type::f64, job.rows) : noise(Type::f64, job.rows, job.cols);
  auto a = matrix_of<double>(entries, distribution, context);
  const auto b = random<double>(context, job.rows, job.routine == Routine::solve ? 1 : 0, 1, distribution);
  const Vectors vectors = job.vectors ? Vectors::thin : Vectors::none;
  (void)context.impl()->trace()->take();
  switch (job.routine) {
    case Routine::qr: return qr(std::move(a)).report();
    case Routine::cholesky: return cholesky(std::move(a)).report();
    case Routine::lu: return lu(std::move(a)).report();
    case Routine::solve: return solve(std::move(a), b).report();
    case Routine::eigh: return eigh(std::move(a), {.vectors = vectors}).report();
    default: return svd(std::move(a), {.u = vectors, .vh = vectors}).report();
  }
}

testing::Matcher<double> within_share(double share, double of) { return testing::DoubleNear(of, share * of); }

// Pivots, scaling and deflation are guessed, memory errs on the safe side, and the rest is exact.
TEST(Plan, ForetellsARealRun) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "tiles on a GPU take no memory of the host's";
  ContextOptions traced = options();
  traced.cpus = 1;
  traced.trace = true;
  const Context context = make_context(traced);
  const Distribution distribution = small_tiles(16);
  for (const PlannedJob& job : planned_jobs(192)) {
    SCOPED_TRACE(name_of(job));
    const Plan expected = plan(job.routine, job.rows, job.cols,
                               {.ranks = ctx().ranks(), .grid = distribution.grid, .tile = 16, .vectors = job.vectors});
    const Report report = run_for_real(context, job, distribution);
    const bool pivots = job.routine == Routine::lu || (job.routine == Routine::solve && job.rows == job.cols);
    const bool scales = job.routine == Routine::solve;
    const bool deflates = job.routine == Routine::eigh || job.routine == Routine::svd;
    EXPECT_EQ(expected.method, report.method);
    EXPECT_EQ(expected.grid, report.grid);
    const Plan::Load all = expected.whole.total();
    EXPECT_THAT(double(report.messages), within_share(pivots ? 0.02 : 0, double(all.messages)));
    EXPECT_THAT(double(report.bytes_sent), within_share(pivots ? 0.02 : 0, double(all.bytes_sent)));
    EXPECT_THAT(double(report.cpu_tasks), within_share(pivots || deflates || scales ? 0.2 : 0, double(all.tasks)));
    EXPECT_THAT(double(report.most_memory) / double(expected.whole.most().memory),
                testing::AllOf(testing::Gt(0.4), testing::Lt(1.1)));

    const detail::Trace::Events events = context.impl()->trace()->take();
    double flops = 0;
    double bytes = 0;
    for (const auto& task : events.tasks) flops += task.flops;
    for (const auto& message : events.messages) bytes += double(message.bytes);
    const Plan::Load& mine = expected.whole.ranks.at(static_cast<std::size_t>(ctx().rank()));
    EXPECT_THAT(flops, within_share(deflates ? 0.1 : 1e-12, mine.flops));
    EXPECT_THAT(bytes, within_share(pivots ? 0.05 : 0, double(mine.bytes_sent)));
  }
}

auto counts_of(const Plan::Load& load) {
  return std::tuple(load.tasks, load.flops, load.messages, load.bytes_sent, load.bytes_received);
}

/// A rank that missed a task, a message or the end of a copy would count differently.
void expect_each_rank_to_see_its_part(Grid grid, const std::function<void(const Context&)>& calls) {
  const int ranks = (grid.rows * grid.cols) + 1;
  const auto walk = [&](std::optional<int> rank) {
    const Context context(std::make_shared<detail::ContextImpl>(
        PlanOptions{.ranks = ranks, .cpus = 1, .gpus = 0, .rank = rank}, detail::cpu::simd::micro_panel_bytes()));
    calls(context);
    return context.impl()->planner()->take().whole.ranks;
  };
  const std::vector<Plan::Load> all = walk({});
  for (std::size_t rank = 0; rank < all.size(); ++rank)
    ASSERT_EQ(counts_of(walk(static_cast<int>(rank))[rank]), counts_of(all[rank])) << "rank " << rank;
}

template <Scalar T>
void expect_pruned_walks_to_agree(Grid grid, TileSize tile, Index offset) {
  constexpr Index n = 77;
  const Distribution ours{tile, grid, grid.rows - 1, 0};
  const Distribution other{{7, 9}, {grid.cols, grid.rows}};
  using A = const View<T>&;
  using Calls = std::function<void(A, A)>;
  const std::vector<Calls> all{
      [](A a, A b) { qr(overwrite(a)).apply_q(Side::right, Op::none, b); },
      [](A a, A b) { (void)qr(a.block(0, 0, n, 3), {.method = QrMethod::tsqr}).solve(b); },
      [](A a, A /*b*/) { (void)cholesky(overwrite(a)).inverse(); },
      [](A a, A b) { (void)cholesky(overwrite(a), {.uplo = Uplo::upper}).solve(b); },
      [](A a, A b) { (void)lu(overwrite(a)).solve(b, Op::adjoint); },
      [](A a, A b) { (void)lu(overwrite(a)).solve(b.block(0, 0, n, 1)); },
      [](A a, A b) { (void)eigh(overwrite(a), b); },
      [](A a, A /*b*/) { (void)svd(overwrite(a.block(0, 0, n, 60))); },
      [](A a, A b) { (void)multiply(a, b, {.op_b = Op::adjoint}); },
      [](A a, A b) { (void)solve_triangular(Uplo::upper, a, b, {.side = Side::right}); },
  };
  for (std::size_t k = 0; k < all.size(); ++k) {
    SCOPED_TRACE(testing::PrintToString(std::tuple(k, grid.rows, grid.cols, tile.rows, tile.cols, offset)));
    expect_each_rank_to_see_its_part(grid, [&](const Context& context) {
      Matrix<T> a(context, n + offset, n + (2 * offset), ours);
      Matrix<T> b(context, n, n, offset == 0 ? ours : other);
      all[k](a.block(offset, 2 * offset, n, n), b);
    });
  }
}

TEST(DryRun, EachRankFindsItsPartWithoutTheOthers) {
  expect_pruned_walks_to_agree<double>({3, 4}, 6, 0);
  expect_pruned_walks_to_agree<std::complex<float>>({3, 3}, 8, 3);
  expect_pruned_walks_to_agree<double>({4, 2}, {15, 6}, 2);
  expect_pruned_walks_to_agree<std::complex<float>>({3, 1}, {5, 20}, 0);
  expect_pruned_walks_to_agree<double>({1, 3}, {40, 7}, 0);
  expect_pruned_walks_to_agree<double>({7, 6}, 5, 1);  // With trees.
  expect_pruned_walks_to_agree<std::complex<float>>({1, 7}, {30, 5}, 0);
}

TEST(DryRun, WhatARankWalksAndSendsFallsAsTheGridGrows) {
  for (const PlannedJob& job : planned_jobs(2048)) {
    if (job.rows != job.cols || job.routine == Routine::solve || (job.routine >= Routine::eigh && !job.vectors))
      continue;
    SCOPED_TRACE(name_of(job));
    const auto on = [&](int side, std::optional<int> rank) {
      return plan(job.routine, job.rows, job.cols,
                  {.grid = {side, side}, .tile = 32, .vectors = job.vectors, .rank = rank});
    };
    EXPECT_LT(on(8, 9).walked, on(2, 1).walked / 2);
    // It falls as (side - 1) / side^2, to a third, but small grids are less even.
    EXPECT_LT(double(on(12, {}).whole.most().bytes_sent), 0.55 * double(on(3, {}).whole.most().bytes_sent));
  }
}

TEST(DryRun, TsqrSendsOneTriangleFromEachRankInLogarithmicRounds) {
  const Plan tall = plan(Routine::qr, 10'000'000, 64, {.ranks = 256});
  EXPECT_EQ(tall.method, "tsqr");
  EXPECT_EQ(tall.whole.total().messages, 255);
  EXPECT_EQ(tall.whole.most().bytes_sent, 64 * 64 * 8);
  EXPECT_EQ(tall.whole.most().bytes_received, 8 * 64 * 64 * 8);
  EXPECT_LE(tall.whole.critical_path.messages, 8);
  EXPECT_LT(plan(Routine::qr, 10'000'000, 64, {.ranks = 256, .rank = 7}).walked, tall.walked / 2);
}

// Each step has a potrf, a trsm and a herk on the path, of b^3 / 3, b^3 and b^3 flops.
TEST(DryRun, CholeskyHasTheFlopsAndTheCriticalPathOfTheTextbook) {
  const Plan found = plan(Routine::cholesky, 3840, 3840, {.tile = 384});
  EXPECT_THAT(found.whole.total().flops, within_share(1e-9, std::pow(3840, 3) / 3));
  EXPECT_THAT(found.whole.critical_path.flops,
              testing::AllOf(testing::Ge(21.33 * std::pow(384, 3)), testing::Le(29.34 * std::pow(384, 3))));
  EXPECT_EQ(found.whole.total().messages, 0);
  EXPECT_EQ(found.whole.imbalance(), 1);
}

TEST(DryRun, FactorizationsWaitOnlyBeforeAndAfterTheirSteps) {
  for (const int gpus : {0, 2}) {
    const auto waits = [&](Routine routine, Index n) {
      return plan(routine, n, n, {.grid = {2, 3}, .tile = 32, .gpus = gpus}).waits;
    };
    EXPECT_EQ(waits(Routine::cholesky, 1024), 2);
    for (const Routine routine : {Routine::qr, Routine::lu}) EXPECT_EQ(waits(routine, 1024), waits(routine, 2048));
    EXPECT_EQ(waits(Routine::solve, 512), waits(Routine::solve, 1024));  // A larger one also looks for a symmetry.
  }
}

TEST(DryRun, GpusChaseAndComeBackInFewTasks) {
  for (const int gpus : {1, 8}) {
    const Plan eigh = plan(Routine::eigh, 16384, 16384, {.tile = {16384, 2048}, .gpus = gpus, .vectors = true});
    const auto tasks = [&](const std::string& stage) {
      return eigh.stages.at(std::ranges::find(eigh.stages, stage, &Plan::Part::name) - eigh.stages.begin())
          .total()
          .tasks;
    };
    EXPECT_LT(tasks("chase"), 50);
    EXPECT_LT(tasks("back through the chase"), 400);
  }
}

TEST(DryRun, DefaultTilesGiveEveryCoreWork) {
  for (const int cpus : {8, 16, 32}) {
    for (const Routine routine : {Routine::qr, Routine::cholesky, Routine::lu, Routine::eigh})
      EXPECT_GT(plan(routine, 8000, 8000, {.cpus = cpus}).whole.parallelism(), 0.9 * cpus) << static_cast<int>(routine);
  }
}

TEST(DryRun, NeedsNoMemoryForWhatItPlans) {
  const Plan found =
      plan(Routine::cholesky, 400'000, 400'000, {.type = Type::c128, .grid = {2, 2}, .tile = 100'000, .rank = 0});
  EXPECT_GE(found.whole.most().memory, 640'000'000'000);
}

TEST(DryRun, RefusesWhatTheCallWould) {
  using testing::HasSubstr;
  EXPECT_THAT(thrown<InvalidArgument>([] { plan(Routine::eigh, 10, 12); }), HasSubstr("must be 10 x 10"));
  EXPECT_THAT(thrown<InvalidArgument>([] { plan(Routine::qr, -1, 12); }), HasSubstr("-1 x 12"));
  EXPECT_THAT(thrown<InvalidArgument>([] { plan(Routine::qr, 9, 9, {.ranks = 3, .grid = {2, 2}}); }),
              HasSubstr("of 3 ranks"));
  EXPECT_THAT(thrown<InvalidArgument>([] { plan(Routine::qr, 9, 9, {.ranks = 3, .rank = 3}); }),
              HasSubstr("no rank 3"));
  EXPECT_THAT(thrown<InvalidArgument>([] { plan(Routine::qr, 9, 9, {.cpus = 0}); }), HasSubstr("0 cores"));
  EXPECT_EQ(plan(Routine::svd, 0, 5, {.ranks = 4, .vectors = true}).whole.total().flops, 0);
}

}  // namespace
}  // namespace tegula::test
