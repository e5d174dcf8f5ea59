// What ScaLAPACK's own testers leave out: offsets, source ranks, other grids, failures and several drivers.
#include "tests/interop/scalapack.hpp"

#include <cstdlib>

namespace tegula::test {
namespace {

// NOLINTBEGIN(misc-const-correctness): the routines write through the addresses that they get.

TEGULA_TYPED_SUITE(DropInTest);

TYPED_TEST(DropInTest, LeavesReflectorsThatMakeQ) {
  using T = TypeParam;
  on_every_grid([](const BlacsGrid& grid) {
    const Dense a = noise(type_of<T>, 61, 55);
    Submatrix<T> packed(grid, a);
    std::vector<T> tau(64);
    Work<T> work;
    EXPECT_EQ(call<T>("geqrf", 61, 55, packed, tau, work), 0);
    const Dense r = triangle_of(packed.get().block(0, 0, 55, 55), Uplo::upper, 0);
    Submatrix<T> q(grid, eye(61, 55));
    EXPECT_EQ(call<T>("ormqr", "L", "N", 61, 55, 55, packed, tau, q, work), 0);  // ScaLAPACK's own.
    expect_qr(type_of<T>, a, q.get(), r);
    EXPECT_EQ(call<T>("orgqr", 61, 55, 55, packed, tau, work), 0);
    expect_qr(type_of<T>, a, packed.get(), r);
  });
}

TYPED_TEST(DropInTest, LeavesPivotsAndFactorsThatSolveAndInvert) {
  using T = TypeParam;
  on_every_grid([](const BlacsGrid& grid) {
    const Dense a = noise(type_of<T>, 53, 53);
    const Dense b = noise(type_of<T>, 53, 2, 2);
    Submatrix<T> factors(grid, a);
    Submatrix<T> x(grid, b);
    std::vector<int> pivots(64);
    EXPECT_EQ(call<T>("gesv", 53, 2, factors, pivots, x), 0);
    expect_solution(type_of<T>, a, b, x.get());
    for (const auto& [trans, how] : {std::pair("t", Op::transpose), std::pair("C", Op::adjoint)}) {
      Submatrix<T> y(grid, b);
      EXPECT_EQ(call<T>("getrs", trans, 53, 2, factors, pivots, y), 0);
      expect_solution(type_of<T>, op(how, a), b, y.get());
    }
    EXPECT_EQ(call<T>("getri", 53, factors, pivots, Work<T>(), Work<int>()), 0);
    expect_solution(type_of<T>, op(Op::transpose, a), eye(53, 53), op(Op::transpose, factors.get()));
  });
}

TYPED_TEST(DropInTest, SolvesFromOneTriangleAndLeavesTheOtherAlone) {
  using T = TypeParam;
  on_every_grid([](const BlacsGrid& grid) {
    const Dense a = definite(type_of<T>, 11);
    const Dense b = noise(type_of<T>, 11, 2);
    for (const auto& [letter, uplo] : {std::pair("L", Uplo::lower), std::pair("U", Uplo::upper)}) {
      Submatrix<T> factor(grid, triangle_of(a, uplo, 9));
      Submatrix<T> x(grid, b);
      EXPECT_EQ(call<T>("posv", letter, 11, 2, factor, x), 0);
      expect_solution(type_of<T>, a, b, x.get());
      const Dense both = factor.get();
      EXPECT_EQ(both, triangle_of(both, uplo, 9));
    }
  });
}

TYPED_TEST(DropInTest, KeepsTheResidualBelowALeastSquaresSolution) {
  using T = TypeParam;
  const BlacsGrid grid(MPI_COMM_WORLD, "Col", {2, 2});
  const Dense a = noise(type_of<T>, 12, 5);
  const Dense b = noise(type_of<T>, 12, 1, 2);
  Submatrix<T> wide(grid, op(Op::adjoint, a));
  Submatrix<T> x(grid, b);
  EXPECT_EQ(call<T>("gels", is_complex<T> ? "C" : "T", 5, 12, 1, wide, x, Work<T>()), 0);
  const Dense both = x.get();
  expect_solution(type_of<T>, a, b, both.block(0, 0, 5, 1));
  expect_values(type_of<T>, lapack_singular_values(both.block(5, 0, 7, 1)),
                lapack_singular_values(b - a * both.block(0, 0, 5, 1)), 12);
  const Dense l = triangle_of(wide.get().block(0, 0, 5, 5), Uplo::lower, 0);
  expect_values(type_of<T>, lapack_singular_values(l), lapack_singular_values(a), 12);
}

TYPED_TEST(DropInTest, FindsEigenpairsAndTripletsByEveryDriver) {
  using T = TypeParam;
  using R = Real<T>;
  on_every_grid([](const BlacsGrid& grid) {
    const Dense a = definite(type_of<T>, 10);
    const Values all = lapack_eigenvalues(a);
    Submatrix<T> input(grid, triangle_of(a, Uplo::upper, 9));
    Submatrix<T> z(grid, {10, 10});
    std::vector<R> w(10);
    const auto expect_pairs = [&](int first, int count) {
      const Values values(w.begin(), w.begin() + count);
      expect_values(type_of<T>, values, {all.begin() + first, all.begin() + first + count}, 10, all.back());
      expect_eigenpairs(type_of<T>, a, values, z.get().block(0, 0, 10, count));
    };
    std::array<int, 2> counts{};
    const std::array bounds{static_cast<R>(all[1] + all[2]) / 2, static_cast<R>(all[5] + all[6]) / 2};
    EXPECT_EQ(call<T>("syevr", "V", "V", "U", 10, input, bounds.data(), &bounds[1], 0, 0, counts.data(), &counts[1], w,
                      z, Work<T>(), RealWork<T>(), Work<int>()),
              0);
    EXPECT_EQ(counts, (std::array{4, 4}));
    expect_pairs(2, 4);
    EXPECT_EQ(call<T>("syevd", "V", "U", 10, input, w, z, Work<T>(), RealWork<T>(), Work<int>()), 0);
    expect_pairs(0, 10);
    std::ranges::fill(w, 0);
    EXPECT_EQ(call<T>("syev", "N", "U", 10, input, w, z, Work<T>(), RealWork<T>()), 0);
    expect_pairs(0, 10);

    const Dense wide = noise(type_of<T>, 10, 13);
    Submatrix<T> vh(grid, {10, 13});
    Submatrix<T> matrix(grid, wide);
    if constexpr (is_complex<T>) {
      EXPECT_EQ(call<T>("gesvd", "V", "V", 10, 13, matrix, w, z, vh, Work<T>(), std::vector<R>(99)), 0);
    } else {
      EXPECT_EQ(call<T>("gesvd", "V", "V", 10, 13, matrix, w, z, vh, Work<T>()), 0);
    }
    const Dense u = z.get();
    expect_triplets(type_of<T>, wide, {w.begin(), w.end()}, u, vh.get());
  });
}

// The second matrix has columns of different sizes, which Tegula scales.
TYPED_TEST(DropInTest, TakesOnlyAnExactZeroForAZeroPivot) {
  using T = TypeParam;
  const BlacsGrid grid(MPI_COMM_WORLD, "Row", {2, 2});
  const double tiny = std::numeric_limits<Real<T>>::min() / 2;
  for (const double above : {1, 256}) {
    Dense a = eye(7, 7);
    a(0, 4) = above;
    a(4, 4) = tiny;
    a(6, 4) = tiny / 2;
    Dense factors = a;
    factors(6, 4) = 0.5;
    Submatrix<T> s(grid, a);
    Submatrix<T> x(grid, a.block(0, 4, 7, 1));
    std::vector<int> pivots(16);
    EXPECT_EQ(call<T>("gesv", 7, 1, s, pivots, x), 0);
    EXPECT_EQ(s.get(), factors);
    EXPECT_EQ(x.get(), eye(7, 7).block(0, 4, 7, 1));
    EXPECT_EQ(call<T>("getrf", 7, 7, Submatrix<T>(grid, a), pivots), 0);
    a(5, 5) = 0;
    EXPECT_EQ(call<T>("getrf", 7, 6, Submatrix<T>(grid, a), pivots), 6);
  }
}

TYPED_TEST(DropInTest, IgnoresTheImaginaryPartsOfAHermitianDiagonal) {
  using T = TypeParam;
  const BlacsGrid grid(MPI_COMM_WORLD, "Row", {2, 2});
  const Dense a = definite(type_of<T>, 10);
  const Dense b = noise(type_of<T>, 10, 2);
  const Values all = lapack_eigenvalues(a);
  for (const double imaginary : {3.0, huge(type_of<T>), double{NAN}}) {
    const auto spoilt = [&](Dense matrix) {
      for (Index k = 0; k < matrix.rows; ++k) matrix(k, k).imag(imaginary);
      return Submatrix<T>(grid, matrix);
    };
    for (const char* uplo : {"L", "U"}) {
      Submatrix<T> x(grid, b);
      EXPECT_EQ(call<T>("potrf", uplo, 10, spoilt(a)), 0);
      EXPECT_EQ(call<T>("posv", uplo, 10, 2, spoilt(a), x), 0);
      expect_solution(type_of<T>, a, b, x.get());

      std::vector<Real<T>> w(10);
      EXPECT_EQ(call<T>("syev", "N", uplo, 10, spoilt(a), w, x, Work<T>(), RealWork<T>()), 0);
      expect_values(type_of<T>, {w.begin(), w.end()}, all, 10);
      for (const int type : {1, 2, 3}) {
        std::vector<int> integers(16);
        std::ranges::fill(w, 0);
        EXPECT_EQ(call<T>("sygvx", type, "N", "A", uplo, 10, spoilt(a), spoilt(eye(10, 10)), w, w, 0, 0, w, integers,
                          integers, w, w, x, Work<T>(), RealWork<T>(), Work<int>(), integers, integers, w),
                  0);
        expect_values(type_of<T>, {w.begin(), w.end()}, all, 10);
      }
    }
  }
}

class DropIn : public testing::Test {
 protected:
  BlacsGrid grid{MPI_COMM_WORLD, "Row", {2, 2}};
  Submatrix<double> a{grid, eye(7, 7)};
  std::vector<int> pivots = std::vector<int>(16);
  std::vector<double> numbers = std::vector<double>(16);
  Work<double> work;
};

TEST_F(DropIn, GivesThePlaceOfAPivotThatFails) {
  const Dense singular = diagonal_matrix({1, 2, 3, 0, 5, 0, 7}, 7, 7);
  Submatrix<double> s(grid, singular);
  EXPECT_EQ(call<double>("gesv", 7, 7, s, pivots, a), 4);
  EXPECT_EQ(s.get(), singular);
  EXPECT_EQ(a.get(), eye(7, 7));
  EXPECT_EQ(call<double>("potrf", "L", 7, Submatrix<double>(grid, singular)), 4);
  EXPECT_EQ(call<double>("gels", "N", 7, 7, 7, s, a, work), 4);

  std::vector<int> failures(8);
  EXPECT_EQ(call<double>("sygvx", 1, "N", "A", "L", 7, a, s, numbers, numbers, 0, 0, numbers, pivots, pivots, numbers,
                         numbers, a, work, Work<int>(), failures, pivots, numbers),
            16);
  EXPECT_EQ(failures[0], 4);
}

TEST_F(DropIn, SolvesWithAMatrixThatIsSingularOnlyToWorkingPrecision) {
  Dense close = eye(7, 7);
  close(0, 1) = close(1, 0) = 1;
  close(1, 1) = 1 + 0x1p-52;
  Submatrix<double> s(grid, close);
  EXPECT_EQ(call<double>("gesv", 7, 7, s, pivots, a), 0);
  EXPECT_EQ(a.get()(1, 1), 0x1p52);
}

TEST_F(DropIn, NeitherFreesNorTakesASystemHandle) {
  const auto first_free_handle = [] {
    const int handle = Csys2blacs_handle(MPI_COMM_SELF);
    Cfree_blacs_system_handle(handle);
    return handle;
  };
  const int before = first_free_handle();
  EXPECT_EQ(call<double>("getrf", 7, 7, a, pivots), 0);
  EXPECT_EQ(first_free_handle(), before);

  int held = -1;
  Cblacs_get(grid.handle, 10, &held);
  MPI_Comm comm = Cblacs2sys_handle(held);
  EXPECT_EQ(call<double>("getrf", 7, 7, a, pivots), 0);
  EXPECT_EQ(Cblacs2sys_handle(held), comm);
  Cfree_blacs_system_handle(held);
}

TEST_F(DropIn, BlamesNoArgumentForABadVariable) {
  testing::internal::CaptureStderr();
  ::setenv("TEGULA_CPUS", "many", 1);
  EXPECT_EQ(call<double>("getrf", 7, 7, a, pivots), -1010);
  ::unsetenv("TEGULA_CPUS");
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex(world_rank() == 0 ? "tegula: pdgetrf failed: .*TEGULA_CPUS.*" : ""));
  EXPECT_EQ(call<double>("getrf", 7, 7, a, pivots), 0);
}

TEST_F(DropIn, NamesABadArgumentOnEveryRank) {
  EXPECT_EQ(call<double>("potrf", "X", 7, a), -1);
  EXPECT_EQ(call<double>("getrf", 7, -1, a, pivots), -2);
  EXPECT_EQ(call<double>("getrf", 9, 7, a, pivots), -1);
  EXPECT_EQ(call<double>("getrs", "N", 7, 7, a, pivots, a), -8);
  Dense spoilt = eye(7, 7);
  spoilt(6, 0) = NAN;
  EXPECT_EQ(call<double>("geqrf", 7, 7, Submatrix<double>(grid, spoilt), numbers, work), -3);
  if (world_rank() == 3) a.descriptor[8] = 1;
  EXPECT_EQ(call<double>("getrf", 7, 7, a, pivots), -609);
}

TEST_F(DropIn, AnswersAQueryAsScalapackDoesAndIsSilent) {
  testing::internal::CaptureStderr();
  work.length = -1;
  EXPECT_EQ(call<double>("geqrf", 7, 5, a, numbers, work), 0);
  EXPECT_GE(work.entries[0], 3 * 3);
  work.length = static_cast<int>(work.entries[0]);
  EXPECT_EQ(call<double>("geqrf", 7, 5, a, numbers, work), 0);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

// ScaLAPACK's own answer for the real numbers is 3 n^2 / 4, which at this order wraps round to a negative number.
TEST_F(DropIn, AnswersAQueryThatOverflowsInScalapack) {
  constexpr int n = 60000;
  const std::array<int, 9> descriptor{1, grid.handle, n, n, 50, 50, 0, 0, n / 2};
  Work<Wide> complex{.length = -1};
  Work<int> integers{.length = -1};
  work.length = -1;
  EXPECT_EQ(call<Wide>("syevd", "V", "L", n, numbers, 1, 1, descriptor.data(), numbers, numbers, 1, 1,
                       descriptor.data(), complex, work, integers),
            0);
  EXPECT_EQ(work.entries[0], 1);
  EXPECT_GT(complex.entries[0].real(), n);
  EXPECT_GT(integers.entries[0], 7 * n);
}

TEST_F(DropIn, PassesOnACallForWhichMemoryIsShort) {
  constexpr int n = 600;
  const Dense large = second_difference(n);
  Submatrix<double> factor(grid, large);
  Submatrix<double> square(grid, Dense(n, n));
  const Submatrix<double> given(grid, large);
  const double one = 1;
  ::setenv("TEGULA_MEMORY", "1", 1);
  EXPECT_EQ(call<double>("potrf", "L", n, factor), 0);
  ::unsetenv("TEGULA_MEMORY");
  EXPECT_NEAR(factor.get()(n - 1, n - 1).real(), std::sqrt(1 + (1.0 / n)), 1e-13);
  call<double>("gemm", "N", "N", n, n, n, &one, given, given, &one, square);
  EXPECT_EQ(square.get()(300, 300), 6.0);
}

TEST_F(DropIn, LetsNanThroughAProductUnlessAlphaIsZero) {
  Dense spoilt = eye(7, 7);
  spoilt(6, 0) = NAN;
  const std::array<double, 2> scalars{0, 2};
  const Submatrix<double> factor(grid, spoilt);
  call<double>("gemm", "N", "N", 7, 7, 7, scalars.data(), factor, factor, &scalars[1], a);
  EXPECT_EQ(a.get(), 2.0 * eye(7, 7));
  call<double>("gemm", "N", "N", 7, 7, 7, &scalars[1], factor, factor, scalars.data(), a);
  EXPECT_TRUE(std::isnan(a.gathered()(9, 3).real()));
}

TEST_F(DropIn, RefusesAQueryThatOnlyOneRankMakes) {
  work.length = world_rank() == 1 ? -1 : 1000;
  EXPECT_EQ(call<double>("geqrf", 7, 5, a, numbers, work), -9);
}

// NOLINTEND(misc-const-correctness)

}  // namespace
}  // namespace tegula::test
