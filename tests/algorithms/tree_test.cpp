// Panels that go along trees. On 16 ranks, tiles pass through every level of one.
#include "runtime/context/context_impl.hpp"
#include "tests/support/calls.hpp"
#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

template <Scalar T>
void expect_right_results(const Distribution& distribution) {
  constexpr Index n = 104;
  constexpr Type type = type_of<T>;
  SCOPED_TRACE(testing::PrintToString(std::pair(distribution.grid.rows, distribution.grid.cols)));
  const Dense a = regular(type, n);
  const Dense h = definite(type, n);
  const auto general = matrix_of<T>(a, distribution);
  const auto hermitian = matrix_of<T>(h, distribution);
  expect_qr(a, qr(general));
  expect_solution(type, a, h, dense_of(lu(general).solve(hermitian)));
  expect_solution(type, h, a, dense_of(cholesky(hermitian).solve(general)));
  expect_solution(type, h, a.block(0, 0, n, 1), dense_of(cholesky(hermitian).solve(general.block(0, 0, n, 1))));
  EXPECT_LT(ratio(type, dense_of(multiply(general, hermitian)) - a * h, norm1(a) * norm1(h), n), threshold);
  const auto pairs = eigh(hermitian);
  expect_eigenpairs(type, h, values_of(pairs), dense_of(pairs.vectors()));
  const auto triplets = svd(general);
  expect_triplets(type, a, values_of(triplets), dense_of(triplets.u()), dense_of(triplets.vh()));
}

TEST(Trees, CarryThePanelsOfEachRoutine) {
  if (ctx().ranks() < 6) GTEST_SKIP() << "no tile has enough readers";
  for (const Grid grid : grids()) {
    if (grid.rows <= grid.cols) expect_right_results<double>({6, grid});
    if (grid.rows >= grid.cols) expect_right_results<std::complex<float>>({{7, 5}, grid});
  }
}

// These panels are too large for the wider tree, so on 16 ranks the last gets them at fourth hand.
TEST(Trees, NoRankSendsALargePanelMoreThanTwice) {
  if (ctx().ranks() < 4 || ctx().gpus() > 0) GTEST_SKIP() << "too few ranks, or too long for simulated devices";
  ContextOptions traced = options();
  traced.trace = true;
  const Context context = make_context(traced);
  const Index n = Index{8} * ctx().ranks();
  const Dense a = integers(Type::f64, 600, 8);
  const Dense b = integers(Type::f64, 8, n, 2);
  const Distribution columns{{600, 8}, {1, ctx().ranks()}};
  const auto panel = matrix_of<double>(a, columns, context);
  const auto row = matrix_of<double>(b, columns, context);
  Matrix<double> c(context, 600, n, columns);
  (void)context.impl()->trace()->take();
  multiply(1.0, panel, row, 0.0, c);

  const auto messages = context.impl()->trace()->take().messages;
  const auto is_panel = [](const auto& message) { return message.bytes == 600 * 8 * 8; };
  EXPECT_EQ(std::ranges::count_if(messages, is_panel), std::clamp(ctx().ranks() - 1 - (2 * ctx().rank()), 0, 2));
  EXPECT_EQ(dense_of(c), a * b);
}

TEST(Trees, CarryTheNewsOfAFailure) {
  if (ctx().ranks() < 6) GTEST_SKIP() << "no tile has enough readers";
  ContextOptions capped = options();
  if (ctx().rank() == 1) capped.host_memory = 50'000;  // Enough for its own columns, but not to pass panels on.
  const Context context = make_context(capped);
  auto a = random<double>(context, 600, Index{8} * ctx().ranks(), 1, {{600, 8}, {1, ctx().ranks()}});
  EXPECT_THAT(thrown<ResourceError>([&] { (void)qr(std::move(a), {.method = QrMethod::householder}); }),
              testing::EndsWith("(on rank 1)"));
  expect_usable(ctx());
}

// A small tile may go along two trees of four.
TEST(DryRun, NoRankSendsATileMoreThanAFewTimes) {
  for (const Routine routine :
       {Routine::qr, Routine::cholesky, Routine::lu, Routine::solve, Routine::eigh, Routine::svd}) {
    for (const Grid grid : {Grid{12, 12}, Grid{1, 24}, Grid{24, 1}}) {
      EXPECT_LE(plan(routine, 1024, 1024, {.grid = grid, .tile = 32, .vectors = true}).fan_out, 8)
          << static_cast<int>(routine) << " on " << grid.rows << " x " << grid.cols;
    }
  }
  EXPECT_EQ(plan(Routine::cholesky, 9600, 9600, {.grid = {12, 12}, .tile = 384}).fan_out, 2);
}

}  // namespace
}  // namespace tegula::test
