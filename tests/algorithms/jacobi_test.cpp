#include "tests/support/spectra.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using Extents = std::vector<std::pair<Index, Index>>;

/// A sweep takes many tasks, and simulated devices are slow.
Index order() { return is_quick() ? 45 : (ctx().gpus() > 0 ? 7 : 11); }
Distribution blocks(Grid grid = small_tiles().grid) { return {is_quick() ? 12 : 6, grid}; }

TEGULA_TYPED_SUITE(JacobiTest);

TYPED_TEST(JacobiTest, EighIsSoundForHardSpectra) {
  for (const auto& [name, a] : hermitian_families(type_of<TypeParam>, order())) {
    SCOPED_TRACE(name);
    const auto e = eigh(matrix_of<TypeParam>(triangle_of(a, Uplo::upper, NAN), blocks()),
                        {.uplo = Uplo::upper, .method = EighMethod::jacobi});
    EXPECT_EQ(e.report().method, "jacobi");
    expect_eigenpairs(type_of<TypeParam>, a, values_of(e), dense_of(e.vectors()));
  }
}

TYPED_TEST(JacobiTest, SvdIsSoundForHardSpectra) {
  const Index n = order();
  for (const auto& [rows, cols] : is_quick() ? Extents{{n + 9, n}, {20, n}} : Extents{{n + 2, n}}) {
    for (const auto& [name, a] : general_families(type_of<TypeParam>, rows, cols)) {
      SCOPED_TRACE(name);
      const auto d = svd(matrix_of<TypeParam>(a, blocks()),
                         {.u = Vectors::full, .vh = Vectors::full, .method = SvdMethod::jacobi});
      EXPECT_EQ(d.report().method, "jacobi");
      expect_triplets(type_of<TypeParam>, a, values_of(d), dense_of(d.u()), dense_of(d.vh()));
    }
  }
}

TYPED_TEST(JacobiTest, FindsSmallSingularValuesToFullRelativeAccuracy) {
  const Graded graded = graded_matrix(type_of<TypeParam>, order() + 5, order());
  for (const Op how : {Op::none, Op::adjoint}) {
    const auto d = svd(matrix_of<TypeParam>(op(how, graded.matrix), blocks()),
                       {.u = Vectors::none, .vh = Vectors::none, .method = SvdMethod::jacobi});
    expect_relative(type_of<TypeParam>, values_of(d), graded.values);
  }
}

TEST(Jacobi, IsSoundForEveryGridAndForEmptyAndTinyShapes) {
  for (const Grid grid : grids()) {
    for (const Index n : {Index{0}, Index{1}, Index{2}, is_quick() ? 150 : order()}) {
      const Dense a(n, n, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); });
      const auto matrix = matrix_of<double>(a, n > 100 ? Distribution{} : blocks(grid));
      const auto e = eigh(matrix, {.method = EighMethod::jacobi});
      expect_eigenpairs(Type::f64, a, values_of(e), dense_of(e.vectors()));
      const auto d = svd(matrix, {.method = SvdMethod::jacobi});
      expect_triplets(Type::f64, a, values_of(d), dense_of(d.u()), dense_of(d.vh()));
    }
  }
}

TEST(Jacobi, GivesSubsetsAndGeneralizedPairs) {
  const Dense a = second_difference(7);
  const Values all = lapack_eigenvalues(a);
  const auto matrix = matrix_of<double>(a, blocks());
  const auto some = eigh(matrix, {.subset = ValueRange{1, 3}, .method = EighMethod::jacobi});
  EXPECT_EQ(some.first(), 2);
  expect_values(Type::f64, values_of(some), {all.begin() + 2, all.begin() + 5}, 7);
  expect_eigenpairs(Type::f64, a, values_of(some), dense_of(some.vectors()));

  const auto pairs = eigh(matrix, matrix_of<double>(Wide{4} * eye(7, 7)), {.method = EighMethod::jacobi});
  expect_eigenpairs(Type::f64, Wide{0.25} * a, values_of(pairs), Wide{2} * dense_of(pairs.vectors()));

  const auto d = svd(matrix, {.largest = 2, .method = SvdMethod::jacobi});
  expect_eigenpairs(Type::f64, Wide{-1} * a, {-d.values()[0], -d.values()[1]}, dense_of(d.u()));
  expect_values(Type::f64, values_of(d), {all[6], all[5]}, 7);
}

TEST(Jacobi, StopsAsAskedAndFailsOnEveryRankIfTheSweepsRunOut) {
  const auto a = matrix_of<double>(definite(Type::f64, 7), blocks());
  const auto expect_stops = [](const std::function<Report(const JacobiOptions&)>& call) {
    const int sweeps = call({.max_sweeps = 99}).sweeps;
    EXPECT_LT(call({.relative_tolerance = 0.1}).sweeps, sweeps);
    EXPECT_EQ(call({.absolute_tolerance = 1e4}).sweeps, 0);
    EXPECT_THAT(thrown<NumericalError>([&] { call({.max_sweeps = 1}); }), HasSubstr("did not converge in 1 sweep"));
  };
  expect_stops([&](const JacobiOptions& options) { return eigh(a, {.jacobi = options}).report(); });
  expect_stops([&](const JacobiOptions& options) { return svd(a, {.jacobi = options}).report(); });
  EXPECT_THAT(thrown<InvalidArgument>([&] { (void)svd(a, {.method = SvdMethod::two_stage, .jacobi = {0.1}}); }),
              HasSubstr("for the method jacobi"));
}

}  // namespace
}  // namespace tegula::test
