#include "tests/interop/c_support.hpp"

namespace tegula::test {
namespace {

template <class T>
class CTest : public CInterface {};
TYPED_TEST_SUITE(CTest, Scalars, ScalarNames);

TYPED_TEST(CTest, SolvesAndFactorsBlockCyclicArrays) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 14, 9);
  const Dense b = noise(type_of<T>, 14, 2, 2);
  CyclicArray<T> matrix(a);
  const CyclicArray<T> right(b);
  CyclicArray<T> x({9, 2});
  int64_t rank = 0;
  double rcond = 0;
  EXPECT_EQ(tegula_solve(this->context, &matrix.array, &right.array, &x.array, &rank, &rcond), TEGULA_OK);
  EXPECT_EQ(rank, 9);
  EXPECT_GT(rcond, 0.01);
  expect_solution(type_of<T>, a, b, x.gathered());

  CyclicArray<T> r({9, 9});
  matrix.array.flags |= TEGULA_OVERWRITE;
  EXPECT_EQ(tegula_qr(this->context, &matrix.array, &matrix.array, &r.array), TEGULA_OK);
  const Dense q = matrix.gathered();
  expect_qr(type_of<T>, a, q, r.gathered());
}

TYPED_TEST(CTest, FindsAsManyValuesAsThereIsRoomFor) {
  using T = TypeParam;
  const Dense a = definite(type_of<T>, 10);
  const CyclicArray<T> upper(triangle_of(a, Uplo::upper, NAN), TEGULA_UPPER);
  const CyclicArray<T> four(Wide{4} * eye(10, 10));
  CyclicArray<T> x({10, 3});
  const Column<Real<T>> some(3);
  EXPECT_EQ(tegula_eigh(this->context, &upper.array, &four.array, 2, &some.array, &x.array), TEGULA_OK);
  const Values all = lapack_eigenvalues(Wide{0.25} * a);
  expect_values(type_of<T>, some.values(), {all.begin() + 2, all.begin() + 5}, 10, all.back());
  expect_eigenpairs(type_of<T>, Wide{0.25} * a, some.values(), Wide{2} * x.gathered());

  const Dense wide = noise(type_of<T>, 3, 8);
  const CyclicArray<T> matrix(wide);
  CyclicArray<T> u({3, 3});
  CyclicArray<T> vh({8, 8});
  EXPECT_EQ(tegula_svd(this->context, &matrix.array, &some.array, &u.array, &vh.array), TEGULA_OK);
  const Dense left = u.gathered();
  expect_triplets(type_of<T>, wide, some.values(), left, vh.gathered());
  const Column<Real<T>> one(1);
  EXPECT_EQ(tegula_svd(this->context, &matrix.array, &one.array, nullptr, nullptr), TEGULA_OK);
  EXPECT_EQ(one.entries[0], some.entries[0]);
}

TEST_F(CInterface, GivesEveryRankAStatusAndAMessageAndGoesOn) {
  const CyclicArray<double> zero({4, 4});
  CyclicArray<double> one(eye(4, 4), TEGULA_OVERWRITE);
  const Column<double> values(4);
  const Column<float> floats(4);
  Column<double> broken(4);
  broken.array.data = world_rank() == 0 ? nullptr : broken.array.data;
  expect_failure(tegula_svd(context, &one.array, &floats.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "f64");
  expect_failure(tegula_svd(context, &one.array, &broken.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "null");
  expect_failure(tegula_qr(context, &one.array, nullptr, &values.array), TEGULA_INVALID_ARGUMENT, "R must have");
  expect_failure(tegula_qr(context, nullptr, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "A is null");
  const tegula_array* const lopsided = world_rank() == 1 ? &floats.array : &values.array;
  expect_failure(tegula_svd(context, &one.array, lopsided, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "on rank 1");
  expect_failure(tegula_qr(nullptr, &one.array, nullptr, nullptr), TEGULA_INVALID_ARGUMENT, "context is null");
  EXPECT_EQ(one.gathered(), eye(4, 4));
  expect_failure(tegula_solve(context, &zero.array, &values.array, &values.array, nullptr, nullptr), TEGULA_SINGULAR,
                 "singular");
  expect_failure(tegula_eigh(context, &one.array, &zero.array, 0, &values.array, nullptr), TEGULA_NOT_POSITIVE_DEFINITE,
                 "pivot 0");
  tegula_context* other = context;
  expect_failure(tegula_create(&other, 1, 999), TEGULA_RESOURCE_ERROR, "999");
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(tegula_eigh(context, &zero.array, nullptr, 0, &values.array, nullptr), TEGULA_OK);
  EXPECT_STREQ(tegula_message(), "");
}

TYPED_TEST(CTest, SolvesManyTimesWithACholeskyOrAnLu) {
  using T = TypeParam;
  for (const int routine : {TEGULA_ROUTINE_CHOLESKY, TEGULA_ROUTINE_LU}) {
    const bool lu = routine == TEGULA_ROUTINE_LU;
    const Dense a = lu ? regular(type_of<T>, 10) : definite(type_of<T>, 10);
    CyclicArray<T> matrix(lu ? a : triangle_of(a, Uplo::upper, NAN), TEGULA_UPPER);
    KeptFactorization f;
    tegula_result result{};
    ASSERT_EQ(tegula_factorize(this->context, routine, &matrix.array, &f.handle, nullptr, &result), TEGULA_OK);
    EXPECT_STREQ(result.method, lu ? "lu" : "cholesky");
    std::ranges::fill(matrix.entries, T{0});
    for (const auto& [number, how] : c_ops) {
      const Dense b = noise(type_of<T>, 10, 2, 2 + number);
      CyclicArray<T> x(b);
      EXPECT_EQ(tegula_solve_factored(this->context, f.handle, number, &x.array, &x.array), TEGULA_OK);
      expect_solution(type_of<T>, op(how, a), b, x.gathered());
    }
  }
}

TYPED_TEST(CTest, FitsWithAQrThatMayOverwriteTheMatrix) {
  using T = TypeParam;
  const Dense a = noise(type_of<T>, 14, 9);
  const Dense b = noise(type_of<T>, 14, 2, 2);
  for (const int method : {TEGULA_METHOD_HOUSEHOLDER, TEGULA_METHOD_TSQR, TEGULA_METHOD_PIVOTED}) {
    const CyclicArray<T> matrix(a, TEGULA_OVERWRITE);
    const CyclicArray<T> right(b);
    CyclicArray<T> x({9, 2});
    const tegula_options options = by_method(method);
    KeptFactorization f;
    ASSERT_EQ(tegula_factorize(this->context, TEGULA_ROUTINE_QR, &matrix.array, &f.handle, &options, nullptr),
              TEGULA_OK);
    EXPECT_EQ(tegula_solve_factored(this->context, f.handle, TEGULA_OP_NONE, &right.array, &x.array), TEGULA_OK);
    expect_solution(type_of<T>, a, b, x.gathered());
  }
}

// L(n) has the determinant n + 1, and the ninth power of either unit is that unit.
TYPED_TEST(CTest, GivesTheDeterminantAndTheCondition) {
  using T = TypeParam;
  const Wide unit = is_complex<T> ? Wide(0, 1) : Wide(-1);
  for (const auto& [routine, factor] : {std::pair(TEGULA_ROUTINE_CHOLESKY, Wide(1)), {TEGULA_ROUTINE_LU, unit}}) {
    const CyclicArray<T> matrix(factor * second_difference(9));
    KeptFactorization f;
    ASSERT_EQ(tegula_factorize(this->context, routine, &matrix.array, &f.handle, nullptr, nullptr), TEGULA_OK);
    EXPECT_LT(std::abs(f.determinant() - (10.0 * factor)), 1000 * epsilon(type_of<T>));
    double rcond = 0;
    EXPECT_EQ(tegula_rcond(this->context, f.handle, &rcond), TEGULA_OK);
    EXPECT_NEAR(std::log2(rcond / second_difference_rcond(9)), 0, 2);
  }
}

TYPED_TEST(CTest, MultipliesWithEveryOp) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 7, 5);
  const Dense b = integers(type_of<T>, 5, 8, 2);
  const Dense c = integers(type_of<T>, 7, 8, 3);
  const tegula_scalar alpha{2, is_complex<T> ? -1.0 : 0};
  const tegula_scalar beta{-3, is_complex<T> ? 0.5 : 0};
  const Dense expected = (Wide(alpha.re, alpha.im) * (a * b)) - (Wide(-beta.re, -beta.im) * c);
  for (const auto& [op_a, how_a] : c_ops) {
    for (const auto& [op_b, how_b] : c_ops) {
      const CyclicArray<T> left(op(how_a, a));
      const CyclicArray<T> right(op(how_b, b));
      CyclicArray<T> sum(c);
      EXPECT_EQ(tegula_multiply(this->context, op_a, op_b, alpha, &left.array, &right.array, beta, &sum.array),
                TEGULA_OK);
      EXPECT_EQ(sum.gathered(), expected);
    }
  }
}

TEST_F(CInterface, SolvesByTheMethodAndOnTheGridThatAreAskedFor) {
  const Dense a = second_difference(20);
  const Dense exact = integers(Type::f64, 20, 1);
  const CyclicArray<double> matrix(a);
  const CyclicArray<double> b(a * exact);
  const auto max_norm = [](const Dense& column) { return norm1(op(Op::transpose, column)); };
  for (const auto& [method, text] : {std::pair(TEGULA_METHOD_LU, "lu"),
                                     {TEGULA_METHOD_CHOLESKY, "cholesky"},
                                     {TEGULA_METHOD_QR, "qr"},
                                     {TEGULA_METHOD_MIXED, "mixed"},
                                     {TEGULA_METHOD_SVD, "svd"},
                                     {TEGULA_METHOD_PIVOTED, "pivoted"}}) {
    SCOPED_TRACE(text);
    tegula_options options = by_method(method);
    options.tile_rows = options.tile_cols = 5;
    options.grid_rows = 1;
    options.grid_cols = 3;
    CyclicArray<double> x({20, 1});
    tegula_result result{};
    EXPECT_EQ(tegula_solve_with(context, &matrix.array, &b.array, &x.array, &options, &result), TEGULA_OK);
    EXPECT_STREQ(result.method, text);
    EXPECT_EQ(TileSize(result.tile_rows, result.tile_cols), TileSize(5));
    EXPECT_EQ((Grid{result.grid_rows, result.grid_cols}), (Grid{1, 3}));
    EXPECT_EQ(result.rank, 20);
    EXPECT_NEAR(std::log2(result.rcond / second_difference_rcond(20)), 0, 2);
    EXPECT_LE(max_norm(x.gathered() - exact), result.error_bound * max_norm(exact));
    EXPECT_LT(result.error_bound, 1e-10);
    EXPECT_LT(result.backward_error, 1e-12);
    EXPECT_GT(result.seconds, 0);
    EXPECT_GT(result.memory, 0);
    EXPECT_GT(result.bytes_sent, 0);
  }
}

// The rows differ by 2^-20. Without that difference, the solution of least norm is (2, 2).
TEST_F(CInterface, TakesARankToleranceAndLeavesOutRefinement) {
  const Dense a(2, 2, [](Index i, Index j) { return 1 + (i + j == 2 ? 0x1p-20 : 0); });
  const CyclicArray<double> matrix(a);
  const CyclicArray<double> b(Dense(2, 1, [](Index, Index) { return 4; }));
  const Column<double> x(2);
  tegula_options options = by_method(TEGULA_METHOD_PIVOTED);
  options.rank_tolerance = 1e-3;
  options.refine = 0;
  tegula_result result{};
  EXPECT_EQ(tegula_solve_with(context, &matrix.array, &b.array, &x.array, &options, &result), TEGULA_OK);
  EXPECT_EQ(result.rank, 1);
  EXPECT_EQ(result.refinements, 0);
  EXPECT_THAT(x.entries, testing::Each(testing::DoubleNear(2, 1e-5)));
}

TEST_F(CInterface, DecomposesByTheMethodThatIsAskedFor) {
  const Dense a = definite(Type::f64, 8);
  const CyclicArray<double> matrix(a);
  CyclicArray<double> left({8, 8});
  CyclicArray<double> right({8, 8});
  const Column<double> values(8);
  tegula_result result{};
  for (const auto& [method, text] : {std::pair(TEGULA_METHOD_HOUSEHOLDER, "householder"),
                                     {TEGULA_METHOD_TSQR, "tsqr"},
                                     {TEGULA_METHOD_GIVENS, "givens"}}) {
    const tegula_options options = by_method(method);
    EXPECT_EQ(tegula_qr_with(context, &matrix.array, &left.array, &right.array, &options, &result), TEGULA_OK);
    EXPECT_STREQ(result.method, text);
    const Dense q = left.gathered();
    expect_qr(Type::f64, a, q, right.gathered());
  }
  for (const auto& [method, text] :
       {std::pair(TEGULA_METHOD_TWO_STAGE, "two-stage"), {TEGULA_METHOD_JACOBI, "jacobi"}}) {
    const tegula_options options = by_method(method);
    EXPECT_EQ(tegula_eigh_with(context, &matrix.array, nullptr, 0, &values.array, &left.array, &options, &result),
              TEGULA_OK);
    EXPECT_STREQ(result.method, text);
    expect_eigenpairs(Type::f64, a, values.values(), left.gathered());
    result = {};
    EXPECT_EQ(tegula_svd_with(context, &matrix.array, &values.array, &left.array, &right.array, &options, &result),
              TEGULA_OK);
    EXPECT_STREQ(result.method, text);
    const Dense u = left.gathered();
    expect_triplets(Type::f64, a, values.values(), u, right.gathered());
  }
  EXPECT_EQ(result.rank, -1);
  EXPECT_TRUE(std::isnan(result.error_bound));
}

TEST_F(CInterface, RefusesOptionsAndScalarsOnEveryRank) {
  const CyclicArray<float> a(eye(4, 4));
  CyclicArray<float> x(eye(4, 4));
  const Column<float> values(4);
  const auto solve = [&](const tegula_options& fault) {
    return tegula_solve_with(context, &a.array, &a.array, &x.array, on_one_rank(&fault, nullptr), nullptr);
  };
  expect_invalid(solve({}), "tegula_default_options");
  expect_invalid(solve(by_method(99)), "99, which is no tegula_method");
  expect_invalid(solve(by_method(TEGULA_METHOD_JACOBI)), "solve does not take TEGULA_METHOD_JACOBI");
  expect_invalid(solve(by_method(TEGULA_METHOD_QR)), "rank");
  tegula_options options = tegula_default_options();
  options.reserved[15] = 1;
  expect_invalid(solve(options), "tegula_default_options");
  options = by_method(TEGULA_METHOD_PIVOTED);
  expect_invalid(tegula_qr_with(context, &a.array, &x.array, nullptr, &options, nullptr), "needs tegula_factorize");
  expect_invalid(tegula_svd_with(context, &a.array, &values.array, nullptr, nullptr, &options, nullptr), "PIVOTED");

  const auto multiply = [&](int op_b, tegula_scalar alpha, const tegula_array* b) {
    return tegula_multiply(context, TEGULA_OP_NONE, on_one_rank(op_b, TEGULA_OP_NONE), on_one_rank(alpha, {2, 0}),
                           &a.array, on_one_rank(b, &a.array), {0, 0}, &x.array);
  };
  expect_invalid(multiply(3, {2, 0}, &a.array), "op_b is 3, which is no tegula_op");
  expect_invalid(multiply(TEGULA_OP_NONE, {2, 1}, &a.array), "alpha has an imaginary part");
  expect_invalid(multiply(TEGULA_OP_NONE, {1e300, 0}, &a.array), "alpha must be a finite number in f32");
  expect_invalid(multiply(TEGULA_OP_NONE, {2, 0}, nullptr), "B is null");
  EXPECT_EQ(x.gathered(), eye(4, 4));
  EXPECT_EQ(solve(tegula_default_options()), TEGULA_OK);
}

TEST_F(CInterface, RefusesWhatAFactorizationCannotDoOnEveryRank) {
  const CyclicArray<double> a(eye(4, 4));
  const Column<double> x(4);
  const Column<float> floats(4);
  KeptFactorization lu;
  KeptFactorization qr;
  const auto factorize = [&](int routine, tegula_factorization** place) {
    return tegula_factorize(context, routine, &a.array, place, nullptr, nullptr);
  };
  expect_invalid(factorize(on_one_rank(0, TEGULA_ROUTINE_LU), &lu.handle), "0, which is no tegula_routine");
  expect_invalid(factorize(on_one_rank(TEGULA_ROUTINE_QR, TEGULA_ROUTINE_LU), &lu.handle), "rank");
  expect_invalid(factorize(TEGULA_ROUTINE_SVD, &lu.handle), "only a Cholesky, an LDL, an LU or a QR");
  expect_invalid(factorize(TEGULA_ROUTINE_LU, on_one_rank<tegula_factorization**>(nullptr, &lu.handle)), "is null");
  ASSERT_EQ(factorize(TEGULA_ROUTINE_LU, &lu.handle), TEGULA_OK);
  ASSERT_EQ(factorize(TEGULA_ROUTINE_QR, &qr.handle), TEGULA_OK);

  const auto solve = [&](const tegula_factorization* f, int op, const tegula_array* b) {
    return tegula_solve_factored(context, f, op, b, &x.array);
  };
  const auto* const missing = on_one_rank<tegula_factorization*>(nullptr, lu.handle);
  expect_invalid(solve(missing, TEGULA_OP_NONE, &x.array), "the factorization is null (on rank 1)");
  expect_invalid(solve(lu.handle, on_one_rank(-1, TEGULA_OP_NONE), &x.array), "op is -1");
  expect_invalid(solve(lu.handle, TEGULA_OP_NONE, on_one_rank(&floats.array, &x.array)),
                 "B has the type f32, but must have f64");
  expect_invalid(solve(qr.handle, TEGULA_OP_ADJOINT, &x.array), "only with TEGULA_OP_NONE");
  double number = 0;
  expect_invalid(tegula_rcond(context, missing, &number), "the factorization is null");
  expect_invalid(tegula_rcond(context, lu.handle, on_one_rank<double*>(nullptr, &number)), "rcond is null");
  expect_invalid(tegula_rcond(context, qr.handle, &number), "not a QR");
  expect_invalid(tegula_log_determinant(qr.handle, &number, nullptr), "not a QR");
  expect_invalid(tegula_log_determinant(nullptr, &number, nullptr), "the factorization is null");
  expect_invalid(tegula_log_determinant(lu.handle, nullptr, nullptr), "the logarithm is null");
  EXPECT_EQ(solve(lu.handle, TEGULA_OP_NONE, &x.array), TEGULA_OK);
}

TEST_F(CInterface, KeepsASingularLuOnlyIfAsked) {
  const CyclicArray<double> zero({4, 4});
  const Column<double> x(4);
  tegula_options options = tegula_default_options();
  options.allow_singular = 1;
  KeptFactorization f;
  ASSERT_EQ(tegula_factorize(context, TEGULA_ROUTINE_LU, &zero.array, &f.handle, &options, nullptr), TEGULA_OK);
  EXPECT_EQ(f.determinant(), Wide(0));
  EXPECT_EQ(tegula_solve_factored(context, f.handle, TEGULA_OP_NONE, &x.array, &x.array), TEGULA_SINGULAR);
  tegula_factorization* none = f.handle;
  EXPECT_EQ(tegula_factorize(context, TEGULA_ROUTINE_LU, &zero.array, &none, nullptr, nullptr), TEGULA_SINGULAR);
  EXPECT_EQ(none, nullptr);
  EXPECT_EQ(tegula_factorize(context, TEGULA_ROUTINE_CHOLESKY, &zero.array, &none, nullptr, nullptr),
            TEGULA_NOT_POSITIVE_DEFINITE);
}

TEST_F(CInterface, FreesAFactorizationOnOneRankAfterItsContext) {
  const CyclicArray<double> a(second_difference(9));
  tegula_context* other = nullptr;
  ASSERT_EQ(tegula_create_on_comm(&other, MPI_COMM_WORLD, 1, 0), TEGULA_OK);
  KeptFactorization f;
  ASSERT_EQ(tegula_factorize(other, TEGULA_ROUTINE_LU, &a.array, &f.handle, nullptr, nullptr), TEGULA_OK);
  tegula_destroy(other);
  EXPECT_NEAR(f.determinant().real(), 10, 1e-12);
  if (world_rank() == 1) tegula_free_factorization(std::exchange(f.handle, nullptr));
  double rcond = 0;
  expect_invalid(tegula_rcond(context, f.handle, &rcond), "made on another context");
}

TEST_F(CInterface, GivesTheInertiaFromAnLdl) {
  const Dense a = second_difference(10) - 2.0 * eye(10, 10);
  const CyclicArray<Wide> hermitian(a);
  const CyclicArray<Wide> symmetric(Wide(1, 1) * a, TEGULA_SYMMETRIC);
  KeptFactorization f;
  KeptFactorization g;
  std::array<int64_t, 3> inertia{};
  ASSERT_EQ(tegula_factorize(context, TEGULA_ROUTINE_LDL, &hermitian.array, &f.handle, nullptr, nullptr), TEGULA_OK);
  EXPECT_EQ(tegula_inertia(f.handle, inertia.data()), TEGULA_OK);
  EXPECT_THAT(inertia, testing::ElementsAre(5, 5, 0));
  ASSERT_EQ(tegula_factorize(context, TEGULA_ROUTINE_LDL, &symmetric.array, &g.handle, nullptr, nullptr), TEGULA_OK);
  EXPECT_LT(std::abs(g.determinant() - Wide(0, -32)), 1e-12);
  expect_invalid(tegula_inertia(g.handle, inertia.data()), "has none");
}

TEST_F(CInterface, SaysHowManyPairsASingularBLeaves) {
  const CyclicArray<double> a(Wide{8} * eye(4, 4));
  const CyclicArray<double> b(Dense(4, 4, [](Index, Index) { return 1; }));
  const Column<double> values(2);
  tegula_options options = tegula_default_options();
  options.b_tolerance = 1e-8;
  tegula_result result{};
  EXPECT_EQ(tegula_eigh_with(context, &a.array, &b.array, 0, &values.array, nullptr, &options, &result), TEGULA_OK);
  EXPECT_EQ(result.rank, 1);
  EXPECT_THAT(values.values(), testing::ElementsAre(testing::DoubleNear(2, 1e-14), testing::IsNan()));
}

}  // namespace
}  // namespace tegula::test
