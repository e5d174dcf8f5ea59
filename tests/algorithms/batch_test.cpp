#include <cmath>

#include "tests/codelets/cpu/targets.hpp"
#include "tests/support/batches.hpp"

namespace tegula::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Extents = std::vector<std::pair<Index, Index>>;
using enum Status;

/// Large enough for LAPACK, where there are no GPUs.
constexpr Index past_the_lanes = 129;

Denses hermitian_noises(Type type, Index count, Index n) {
  Denses all = noises(type, count, n, n);
  for (Dense& a : all) a = rounded(type, a - Wide{-1} * op(Op::adjoint, a));
  return all;
}

/// Calls `check(k)` for each place.
void for_each_matrix(const Denses& all, const std::function<void(std::size_t)>& check) {
  for (std::size_t k = 0; k < all.size(); ++k) {
    SCOPED_TRACE(testing::Message() << "matrix " << k << " of " << all[k].rows << " x " << all[k].cols);
    check(k);
  }
}

template <Scalar T>
void expect_each(const Denses& all, const BatchEigh<T>& e) {
  const Denses x = denses_of(e.vectors());
  EXPECT_THAT(e.failures(), IsEmpty());
  for_each_matrix(all, [&](std::size_t k) { expect_eigenpairs(type_of<T>, all[k], values_of(e, k), x[k]); });
}

template <Scalar T>
void expect_each(const Denses& all, const BatchSvd<T>& d) {
  const Denses u = denses_of(d.u());
  const Denses vh = denses_of(d.vh());
  EXPECT_THAT(d.failures(), IsEmpty());
  for_each_matrix(all, [&](std::size_t k) { expect_triplets(type_of<T>, all[k], values_of(d, k), u[k], vh[k]); });
}

template <Scalar T>
void expect_each(const Denses& all, const BatchQr<T>& f) {
  const Denses q = denses_of(f.q());
  const Denses r = denses_of(f.r());
  EXPECT_THAT(f.failures(), IsEmpty());
  for_each_matrix(all, [&](std::size_t k) { expect_qr(type_of<T>, all[k], q[k], r[k]); });
}

TEGULA_TYPED_SUITE(BatchTest);

TYPED_TEST(BatchTest, EighIsSoundForHardSpectraOfEvenAndOddOrders) {
  for (const Index n : is_quick() ? std::vector<Index>{2, 3, 8, 23, 64, past_the_lanes} : std::vector<Index>{4, 5}) {
    const Denses all = matrices_of(hermitian_families(type_of<TypeParam>, n));
    const auto e = eigh(batch_of<TypeParam>(all));
    const auto* const on_cores = n == past_the_lanes ? "divide-and-conquer" : "qr-iteration";
    EXPECT_EQ(e.report().method, ctx().gpus() > 0 || n == 2 ? "jacobi" : on_cores);
    expect_each(all, e);
    EXPECT_TRUE(ctx().cpus() > 0 || e.report().cuda_tasks > 0);
    if (n < past_the_lanes && ctx().gpus() == 0)
      expect_each(all, eigh(batch_of<TypeParam>(all), {.method = EighMethod::jacobi}));
  }
}

TYPED_TEST(BatchTest, SvdAndQrAreSoundForHardSpectraOfEveryShape) {
  Vectors shape = Vectors::thin;
  const Extents many{{2, 2}, {8, 8}, {7, 7}, {3, 10}, {23, 22}, {40, 5}, {past_the_lanes, 131}, {200, 90}};
  for (const auto& [m, n] : is_quick() ? many : Extents{{6, 4}, {3, 5}}) {
    const Denses all = matrices_of(general_families(type_of<TypeParam>, m, n));
    const Vectors other = std::exchange(shape, shape == Vectors::thin ? Vectors::full : Vectors::thin);
    const auto a = batch_of<TypeParam>(all, shape == Vectors::full ? Layout::row_major : Layout::column_major);
    const auto d = svd(a, {.u = shape, .vh = other, .method = m == 23 ? SvdMethod::jacobi : SvdMethod::automatic});
    EXPECT_EQ(d.u().cols(), shape == Vectors::full ? m : std::min(m, n));
    EXPECT_EQ(d.vh().rows(), other == Vectors::full ? n : std::min(m, n));
    expect_each(all, d);
    const auto f = qr(a, {.q = shape});
    EXPECT_EQ(f.q().cols(), d.u().cols());
    expect_each(all, f);
  }
}

TYPED_TEST(BatchTest, GivesTheSameValuesForAnySubsetTriangleAndFactors) {
  using T = TypeParam;
  for (const Index n : is_quick() ? std::vector<Index>{5, past_the_lanes} : std::vector<Index>{5}) {
    const Denses all = hermitian_noises(type_of<T>, 2, n);
    const auto upper = batch_of<T>({triangle_of(all[0], Uplo::upper, NAN), triangle_of(all[1], Uplo::upper, NAN)});
    const auto some = eigh(upper, {.uplo = Uplo::upper, .subset = IndexRange{1, 3}});
    EXPECT_EQ(some.vectors().cols(), 2);
    expect_each(all, some);
    const auto values = eigh(upper, {.vectors = Vectors::none, .uplo = Uplo::upper});
    expect_values(type_of<T>, values_of(values, 1), lapack_eigenvalues(all[1]), n);
    expect_values(type_of<T>, values_of(some, 1), {values.values(1)[1], values.values(1)[2]}, n, norm1(all[1]));

    const auto a = batch_of<T>(all);
    const auto both = svd(a, {.largest = 2});
    expect_values(type_of<T>, values_of(svd(a, {.u = Vectors::none, .vh = Vectors::none}), 1),
                  lapack_singular_values(all[1]), n);
    EXPECT_EQ(denses_of(svd(a, {.vh = Vectors::none, .largest = 2}).u()), denses_of(both.u()));
    EXPECT_EQ(denses_of(svd(a, {.u = Vectors::none, .largest = 2}).vh()), denses_of(both.vh()));
    EXPECT_EQ(denses_of(qr(a, {.q = Vectors::none}).r()), denses_of(qr(a).r()));
  }
}

TYPED_TEST(BatchTest, SolvesEveryShapeWhateverTheUnits) {
  using T = TypeParam;
  const auto unit = units(type_of<T>);
  const Extents many{{1, 1}, {7, 7}, {12, 5}, {4, 9}, {past_the_lanes, past_the_lanes}, {190, 90}, {90, 190}};
  for (const auto& [m, n] : is_quick() ? many : Extents{{5, 5}, {6, 3}, {3, 6}}) {
    const Dense a = noise(type_of<T>, m, n) - Wide{16} * eye(m, n);
    const Dense b = noise(type_of<T>, m, 2, 2);
    const auto rows = m <= n ? unit : nullptr;
    const auto cols = m >= n ? unit : nullptr;
    const auto s = solve(batch_of<T>({a, scaled(a, rows, cols)}), batch_of<T>({b, scaled(b, rows)}, Layout::row_major));
    EXPECT_THAT(s.statuses(), Each(ok));
    const Denses x = denses_of(s.x());
    expect_solution(type_of<T>, a, b, x[0]);
    expect_solution(type_of<T>, a, b, scaled(x[1], cols));
    const Values sigma = lapack_singular_values(a);
    EXPECT_LT(std::abs(std::log(s.rconds()[0] * sigma.front() / sigma.back())), 1 + (std::log(std::min(m, n)) / 2));
  }
}

TYPED_TEST(BatchTest, NoticesEverySingularMatrix) {
  using T = TypeParam;
  const Index count = is_quick() ? 2000 : 3;
  for (const auto& [m, n] : Extents{{2, 2}, {3, 3}, {8, 8}, {5, 3}, {3, 5}}) {
    const Index rank = std::min(m, n) - 1;
    Denses all = unstacked(integers(type_of<T>, m * rank, count), m, rank);
    const Denses factors = unstacked(integers(type_of<T>, rank * n, count, 2), rank, n);
    std::ranges::transform(all, factors, all.begin(), std::multiplies());
    EXPECT_THAT(solve(batch_of<T>(all), batch_of<T>(noises(type_of<T>, count, m, 1))).statuses(), Each(singular));
  }
}

TYPED_TEST(BatchTest, AMatrixThatFailsSpoilsNoOther) {
  using T = TypeParam;
  for (const Index n : is_quick() ? std::vector<Index>{4, past_the_lanes} : std::vector<Index>{4}) {
    const Denses good = hermitian_noises(type_of<T>, 5, n);
    Denses all = good;
    all[1](3, 2) = NAN;
    all[2](1, 1) = -HUGE_VAL;
    all[3] = Dense(n, n, [](Index, Index) { return std::numeric_limits<Real<T>>::max(); });
    const auto expect_isolated = [&](Status large, const auto& call, const auto& result) {
      const auto mixed = call(batch_of<T>(all));
      EXPECT_THAT(mixed.statuses(), ElementsAre(ok, not_finite, not_finite, large, ok));
      EXPECT_THAT(mixed.failures(), ElementsAre(1, 2, 3));
      const Denses x = denses_of(result(mixed));
      const Denses expected = denses_of(result(call(batch_of<T>(good))));
      for (std::size_t k = 0; k < x.size(); ++k) EXPECT_TRUE(k % 4 == 0 ? x[k] == expected[k] : is_lost(x[k])) << k;
    };
    const auto b = batch_of<T>(noises(type_of<T>, 5, n, 1));
    expect_isolated(overflow, [](const auto& a) { return eigh(a); }, std::mem_fn(&BatchEigh<T>::vectors));
    expect_isolated(overflow, [](const auto& a) { return svd(a); }, std::mem_fn(&BatchSvd<T>::u));
    expect_isolated(overflow, [](const auto& a) { return qr(a); }, std::mem_fn(&BatchQr<T>::r));
    expect_isolated(singular, [&](const auto& a) { return solve(a, b); }, std::mem_fn(&BatchSolution<T>::x));
  }
}

// Neighbours in the lanes need other numbers of steps, and some need a basis completed.
TYPED_TEST(BatchTest, GivesEachMatrixTheBitsThatItHasAlone) {
  if (!is_quick()) GTEST_SKIP() << "the kernels are those of one rank";
  const Denses all = matrices_of(hermitian_families(type_of<TypeParam>, 9));
  const Denses x = denses_of(eigh(batch_of<TypeParam>(all), {.tile = 64}).vectors());
  const Denses u = denses_of(svd(batch_of<TypeParam>(all), {.tile = 64}).u());
  for_each_matrix(all, [&](std::size_t k) {
    EXPECT_EQ(denses_of(eigh(batch_of<TypeParam>({all[k]})).vectors())[0], x[k]);
    EXPECT_EQ(denses_of(svd(batch_of<TypeParam>({all[k]})).u())[0], u[k]);
  });
}

TYPED_TEST(BatchTest, FindsSmallSingularValuesToFullRelativeAccuracy) {
  const Graded graded = graded_matrix(type_of<TypeParam>, 7, 4);
  for (const Op how : {Op::none, Op::adjoint}) {
    const auto d = svd(batch_of<TypeParam>({op(how, graded.matrix)}), {.method = SvdMethod::jacobi});
    expect_relative(type_of<TypeParam>, values_of(d, 0), graded.values);
  }
}

TYPED_TEST(BatchTest, IsSoundWithEveryInstructionSet) {
  if (!is_quick()) GTEST_SKIP() << "the kernels are those of one rank";
  const Denses all = hermitian_noises(type_of<TypeParam>, 37, 5);
  const auto a = batch_of<TypeParam>(all);
  on_every_target([&] {
    expect_each(all, eigh(a, {.tile = 37}));
    expect_each(all, svd(a, {.tile = 37}));
    expect_each(all, qr(a, {.tile = 37}));
    expect_solution(type_of<TypeParam>, all[36], all[36], denses_of(solve(a, a, {.tile = 37}).x())[36]);
  });
}

TEST(Batch, CountsTheSweepsOfEachMatrixAndStopsAsAsked) {
  const Dense full = hermitian_noises(Type::f64, 1, 6)[0];
  const Dense diagonal = diagonal_matrix({3, 1, 2, 6, 5, 4}, 6, 6);
  Dense one_pair = diagonal;
  one_pair(0, 1) = one_pair(1, 0) = 1e-3;
  const auto a = batch_of<double>({diagonal, full, one_pair});
  const auto expect_stops = [&](const auto& call) {
    const auto free = call({});
    EXPECT_THAT(free.sweeps(), ElementsAre(0, testing::Gt(3), testing::AnyOf(1, 2)));
    EXPECT_EQ(free.report().sweeps, free.sweeps()[1]);
    const auto capped = call({.max_sweeps = 2});
    EXPECT_THAT(capped.statuses(), ElementsAre(ok, not_converged, ok));
    EXPECT_NEAR(capped.values(1)[0], free.values(1)[0], 0.1);
    EXPECT_THAT(call({.max_sweeps = free.sweeps()[1]}).statuses(), Each(ok));
    EXPECT_THAT(call({.relative_tolerance = 0.01}).sweeps(), ElementsAre(0, testing::Lt(free.sweeps()[1]), 0));
    EXPECT_THAT(call({.absolute_tolerance = 10}).sweeps(), Each(0));
  };
  expect_stops(
      [&](const JacobiOptions& options) { return eigh(a, {.method = EighMethod::jacobi, .jacobi = options}); });
  expect_stops([&](const JacobiOptions& options) { return svd(a, {.jacobi = options}); });
}

TEST(Batch, KeepsTheOwnerOfItsArrayAlive) {
  const auto array = std::make_shared<std::vector<double>>(8);
  const auto a = batch_view(ctx(), array->data(), 2, 2, 2, {.owner = array});
  EXPECT_EQ(array.use_count(), 2);
}

TEST(Batch, TellsAMatrixThatIsNotHermitianOnRequest) {
  const auto a = batch_of<float>({eye(3, 3), noise(Type::f32, 3, 3)});
  EXPECT_THAT(eigh(a, {.check_hermitian = true}).statuses(), ElementsAre(ok, not_hermitian));
  EXPECT_THAT(eigh(a).statuses(), Each(ok));
}

TEST(Batch, EmptyBatchesAndEmptyMatricesAreValid) {
  for (const auto& [count, m, n] : {std::array<Index, 3>{0, 3, 3}, {2, 0, 0}, {2, 3, 0}, {2, 0, 3}, {0, 0, 0}}) {
    const Batch<double> a(ctx(), count, m, n);
    const Denses all(static_cast<std::size_t>(count), Dense(m, n));
    const auto d = svd(a, {.u = Vectors::full, .vh = Vectors::full});
    EXPECT_EQ(std::ssize(d.statuses()), count);
    expect_each(all, d);
    expect_each(all, qr(a, {.q = Vectors::full}));
    if (m == n) expect_each(all, eigh(a));
    const auto s = solve(a, Batch<double>(ctx(), count, m, 2));
    EXPECT_THAT(s.failures(), IsEmpty());
    EXPECT_EQ(denses_of(s.x()), Denses(all.size(), Dense(n, 2)));
  }
}

TEST(Batch, WorksInPlaceInPaddedStridedMemory) {
  const Denses all = hermitian_noises(Type::c128, 7, 3);
  for (const auto& [layout, ld, stride] : {std::tuple<Layout, Index, Index>{Layout::column_major, 3, 9},
                                           {Layout::row_major, 3, 11},
                                           {Layout::column_major, 4, 13},
                                           {Layout::row_major, 22, 3}}) {
    std::vector<Wide> memory(100, -7);
    const auto a = batch_view(ctx(), memory.data(), 7, 3, 3, ld, stride, {.layout = layout});
    copy(batch_of<Wide>(all, layout).entries(), a.entries());
    EXPECT_EQ(memory[static_cast<std::size_t>((6 * stride) + (layout == Layout::row_major ? ld : 1))], all[6](1, 0));
    const auto e = eigh_into(a, a, {.tile = 2});
    const Denses x = denses_of(a);
    for_each_matrix(all, [&](std::size_t k) { expect_eigenpairs(Type::c128, all[k], values_of(e, k), x[k]); });
    EXPECT_EQ(std::ranges::count(memory, Wide{-7}), 100 - 63);
    EXPECT_EQ(denses_of(a.slice(2, 3)), Denses(x.begin() + 2, x.begin() + 5));
  }
}

TEST(Batch, PutsResultsIntoTheCallersBatches) {
  const Denses all = noises(Type::f64, 7, 4, 3);
  const auto a = batch_of<double>(all);
  std::vector<double> memory(std::size_t{7} * 12);
  const auto tall = batch_view(ctx(), memory.data(), 7, 4, 3, {.layout = Layout::row_major});
  const Batch<double> square(ctx(), 7, 3, 3);
  EXPECT_THAT(qr_into(tall, square, a).failures(), IsEmpty());
  expect_qr(Type::f64, all[6], denses_of(tall)[6], denses_of(square)[6]);
  const auto d = svd_into(tall, square, a);
  expect_triplets(Type::f64, all[6], values_of(d, 6), denses_of(tall)[6], denses_of(square)[6]);
  EXPECT_THAT(solve_into(square, a, a).failures(), IsEmpty());
  expect_solution(Type::f64, all[6], all[6], denses_of(square)[6]);
}

TEST(Batch, HasTheSameBitsInAnyChunks) {
  if (ctx().gpus() > 0) GTEST_SKIP() << "cores and GPUs round differently";
  const auto a = batch_of<float>(noises(Type::f32, 50, 6, 6));
  for (const Index chunk : {1, 7}) {
    EXPECT_EQ(denses_of(eigh(a, {.tile = chunk}).vectors()), denses_of(eigh(a, {.tile = 50}).vectors()));
    EXPECT_EQ(denses_of(svd(a, {.tile = chunk}).u()), denses_of(svd(a, {.tile = 50}).u()));
  }
}

TEST(Batch, RefusesWhatItCannotDo) {
  const Batch<double> a(ctx(), 4, 3, 3);
  const Batch<double> tall(ctx(), 4, 3, 2);
  std::vector<double> memory(36);
  const auto expect_refusal = [](const char* words, const std::function<void()>& call) {
    EXPECT_THAT(thrown<InvalidArgument>(call), HasSubstr(words));
  };
  expect_refusal("must be 4 of 3 x 3", [&] { (void)eigh(tall); });
  expect_refusal("must be 4 of 3 x 3", [&] { (void)eigh_into(tall, a); });
  expect_refusal("B is 3 matrices", [&] { (void)solve(a, a.slice(0, 3)); });
  expect_refusal("overlap", [&] { (void)svd_into(a, a, a); });
  expect_refusal("auto or jacobi", [&] { (void)svd(a, {.method = SvdMethod::two_stage}); });
  expect_refusal("auto or qr", [&] { (void)solve(a, a, {.method = SolveMethod::mixed}); });
  expect_refusal("range of indices", [&] { (void)eigh(a, {.subset = ValueRange{0, 1}}); });
  expect_refusal("max_sweeps", [&] { (void)eigh(a, {.jacobi = {.max_sweeps = -1}}); });
  if (ctx().gpus() == 0) expect_refusal("no GPU", [&] { (void)svd(a, {.placement = Placement::device}); });
  expect_refusal("relative_tolerance", [&] { (void)svd(a, {.jacobi = {.relative_tolerance = NAN}}); });
  expect_refusal("overlap", [&] { (void)qr(batch_view(ctx(), memory.data(), 4, 3, 3, 3, 8)); });
  expect_refusal("negative", [&] { (void)Batch<double>(ctx(), -1, 3, 3); });
  expect_refusal("not a matrix of 2 x 2", [&] { (void)qr(Batch<double>(a.entries(), 2, 2)); });
}

}  // namespace
}  // namespace tegula::test
