#include <hwy/aligned_allocator.h>

#include "codelets/cpu/householder.hpp"
#include "codelets/cpu/packed.hpp"
#include "tests/codelets/cpu/targets.hpp"

namespace tegula::test {
namespace {

using namespace detail;

TEGULA_TYPED_SUITE(CpuKernel);

TYPED_TEST(CpuKernel, FactorsAndAppliesChainsOfLeaves) {
  using T = TypeParam;
  on_every_target([] {
    for (const auto& [m, n, leaf] :
         {std::array<Index, 3>{1, 1, 1}, {5, 19, 19}, {100, 8, 32}, {77, 21, 25}, {150, 70, 70}}) {
      const Dense a = noise(type_of<T>, m, n);
      auto v = array_of<T>(a);
      auto q = array_of<T>(eye(m, m));
      auto r = v;
      std::vector<T> scalars;
      const Block<T> tau = block_of(scalars, std::min(m, n), (m + leaf - 1) / leaf);
      cpu::simd::factor_leaves(leaf, block_of(v, m, n), tau);
      cpu::simd::apply_leaves<T>(Op::none, leaf, block_of(v, m, n), tau, block_of(q, m, m));
      cpu::simd::apply_leaves<T>(Op::adjoint, leaf, block_of(v, m, n), tau, block_of(r, m, n));
      const Dense packed = dense_of(v, m, n);
      const Dense triangle(m, n, [&](Index i, Index j) { return i <= j ? packed(i, j) : 0; });
      expect_qr(type_of<T>, a, dense_of(q, m, m), triangle);
      EXPECT_LT(ratio(type_of<T>, dense_of(r, m, n) - triangle, norm1(a), std::max(m, n)), threshold);
    }
  });
}

/// Expects every entry of Q^H Q - I, and of A - Q R in units of its column's or row's size, to be within the
/// rounding of one sum over a column.
template <Scalar T>
void expect_accurate_leaves(const Dense& a, Index leaf, const std::function<double(Index, Index)>& unit) {
  const Index m = a.rows;
  const Index n = a.cols;
  auto v = array_of<T>(a);
  const Dense rounded = dense_of(v, m, n);
  auto thin = array_of<T>(eye(m, n));
  std::vector<T> scalars;
  const Block<T> tau = block_of(scalars, n, (m + leaf - 1) / leaf);
  cpu::simd::factor_leaves(leaf, block_of(v, m, n), tau);
  cpu::simd::apply_leaves<T>(Op::none, leaf, block_of(v, m, n), tau, block_of(thin, m, n));
  const Dense q = dense_of(thin, m, n);
  const Dense error = q * triangle_of(dense_of(v, m, n).block(0, 0, n, n), Uplo::upper, 0) - rounded;
  const Dense relative(m, n, [&](Index i, Index j) { return error(i, j) / unit(i, j); });
  for (const Dense& errors : {op(Op::adjoint, q) * q - eye(n, n), relative}) {
    for (const Wide x : errors.entries) ASSERT_LT(std::abs(x), static_cast<double>(m) * epsilon(type_of<T>));
  }
}

// Tall groups of columns take their reflectors from a Gram matrix, which must never cost accuracy.
TYPED_TEST(CpuKernel, KeepsItsAccuracyAsColumnsBecomeParallel) {
  using T = TypeParam;
  constexpr Index m = 300;
  constexpr Index n = 19;
  const Dense x = noise(type_of<T>, m, n);
  const double length = std::sqrt(m);
  const auto size = [](Index j) { return std::ldexp(1.0, static_cast<int>(j * 7 % 11 * 6) - 30); };
  on_every_target([&] {
    for (const double apart : {4.0, 1.0, 0.6, 0.3, 0.1, 1e-2, 1e-4, 0.0}) {
      SCOPED_TRACE(apart);
      const Dense fan(m, n, [&](Index i, Index j) { return (x(i, 0) + (apart * x(i, j))) / (1 + apart); });
      // Kahan's matrix hides its rank from the lengths of its columns.
      const Dense kahan(n, n, [&](Index i, Index j) {
        return i > j ? 0 : std::pow(apart / std::hypot(apart, 1), i) * (i == j ? 1 : -1 / std::hypot(apart, 1));
      });
      for (const Index leaf : {m, Index{120}}) {
        for (const Dense& a : {fan, x * kahan})
          expect_accurate_leaves<T>(a, leaf, [&](Index, Index) { return length; });
        expect_accurate_leaves<T>(scaled(fan, {}, size), leaf, [&](Index, Index j) { return length * size(j); });
      }
    }
  });
}

TYPED_TEST(CpuKernel, KeepsLightRowsBelowHeavyOnes) {
  using T = TypeParam;
  on_every_target([] {
    for (const Index heavy : {3, 8, 12, 40}) {
      SCOPED_TRACE(heavy);
      const auto weight = [heavy](Index i) { return i < heavy ? 1e6 : 1; };
      const Dense a = scaled(Wide{4} * eye(300, 16) - noise(type_of<T>, 300, 16), weight);
      expect_accurate_leaves<T>(a, 120, [&](Index i, Index) { return std::sqrt(300) * weight(i); });
    }
  });
}

TYPED_TEST(CpuKernel, PivotsOneTileByTheLongestColumn) {
  using T = TypeParam;
  constexpr Type type = type_of<T>;
  if (ctx().gpus() > 0) GTEST_SKIP() << "with a GPU the sketch serves all sizes";
  const auto graded = [](Index j) { return std::ldexp(1.0, static_cast<int>(j * 7 % 23) - 11); };
  on_every_target([&] {
    for (const Dense& a : {noise(type, 1, 1), noise(type, 5, 19), noise(type, 70, 33), Dense(9, 9), eye(17, 17),
                           integers(type, 30, 4) * integers(type, 4, 21, 2), scaled(noise(type, 40, 40), {}, graded),
                           Wide{1 / huge(type)} * noise(type, 12, 12)}) {
      const auto f = qr(matrix_of<T>(a, {100}), {.method = QrMethod::pivoted});
      expect_qr(a, f);
      const Dense r = dense_of(f.r());
      for (Index j = 1; j < r.rows; ++j)
        EXPECT_LE(std::abs(r(j, j)), std::abs(r(j - 1, j - 1)) * (1 + (30 * epsilon(type))));
    }
  });
}

TYPED_TEST(CpuKernel, GivesLeavesTheSameBitsWhereverTheyLie) {
  using T = TypeParam;
  const auto factored = [](Index leaf, Index offset, Index ld) {
    const Dense a = noise(type_of<T>, 230, 16);
    auto array =
        array_of<T>({ld, 16, [&](Index i, Index j) { return i >= offset && i < offset + 230 ? a(i - offset, j) : 7; }});
    std::vector<T> tau;
    cpu::simd::factor_leaves(leaf, block_of(array, ld, 16).row_range(offset, 230), block_of(tau, 16, (230 / leaf) + 1));
    EXPECT_EQ(std::ranges::count(array, T{7}), 16 * (ld - 230));
    return dense_of(array, ld, 16).block(offset, 0, 230, 16);
  };
  on_every_target([&] {
    for (const Index leaf : {45, 101}) {
      const Dense copied = factored(leaf, 0, 256);  // Columns this far apart would clash in the cache.
      for (const Index offset : {0, 1, 2, 3, 5}) EXPECT_EQ(factored(leaf, offset, 808 + (offset / 5)), copied);
    }
  });
}

template <std::floating_point R>
void expect_packed_products() {
  using namespace cpu::simd;
  constexpr Index m = 700;
  constexpr Index depth = 70;
  const Dense panel = noise(type_of<R>, m, depth);
  const Dense l(depth, depth, [&](Index i, Index j) { return i == j ? 8 : (i > j ? panel(i, j) : 0); });
  const Shape shape = packed_shape<R>({m, depth});
  const auto memory = hwy::AllocateAligned<R>(static_cast<std::size_t>(shape.rows * shape.cols));
  const Block<R> micro_panels{memory.get(), shape.rows, shape.cols, shape.rows};
  auto triangle = array_of<R>(l);
  auto solved = array_of<R>(panel);
  solve_and_pack<R>(Side::right, Uplo::lower, Diagonal::stored, block_of(triangle, depth, depth),
                    block_of(solved, m, depth), micro_panels);
  const Dense x = dense_of(solved, m, depth);
  EXPECT_LT(ratio(type_of<R>, x * op(Op::adjoint, l) - panel, norm1(panel), depth), threshold);

  for (const Index first : {0, 3, 13}) {
    const Dense before = noise(type_of<R>, m - first, 27, 2);
    auto c = array_of<R>(before);
    subtract_packed<R>(micro_panels, first, micro_panels, first + 2, false, {Part::Kind::lower},
                       block_of(c, m - first, 27));
    const Dense all = before - x.block(first, 0, m - first, depth) * op(Op::adjoint, x.block(first + 2, 0, 27, depth));
    const Dense expected(all.rows, 27, [&](Index i, Index j) { return i >= j ? all(i, j) : before(i, j); });
    EXPECT_LT(ratio(type_of<R>, dense_of(c, all.rows, 27) - expected, norm1(before), depth), threshold);
  }

  const Dense v = integers(type_of<R>, 50, 16);
  const Dense w = integers(type_of<R>, 50, 16, 2);
  auto vw = array_of<R>({50, 32, [&](Index i, Index j) { return j < 16 ? v(i, j) : w(i, j - 16); }});
  const Shape of_pair = packed_shape<R>({50, 32});
  const Block<R> pair{memory.get(), of_pair.rows, of_pair.cols, of_pair.rows};
  pack_panel<R>(block_of(vw, 50, 32), pair);
  auto c = array_of<R>(v * op(Op::adjoint, w));
  subtract_packed<R>(pair, 0, pair, 0, true, {}, block_of(c, 50, 50));
  EXPECT_EQ(dense_of(c, 50, 50), Wide{-1} * w * op(Op::adjoint, v));
}

TEST(CpuMicroPanels, SolveAndMultiplyFromAnyRow) {
  on_every_target([] {
    if (cpu::simd::micro_panel_bytes() == 0) return;
    expect_packed_products<float>();
    expect_packed_products<double>();
  });
}

TYPED_TEST(CpuKernel, FactorsPanelsInCompactWyForm) {
  using T = TypeParam;
  on_every_target([] {
    for (const auto& [m, w] : {std::pair<Index, Index>{1, 1}, {13, 13}, {90, 32}, {700, 101}}) {
      const Dense a = noise(type_of<T>, m, w);
      auto v = array_of<T>(a);
      std::vector<T> t;
      std::vector<T> r;
      cpu::factor_panel(block_of(v, m, w), block_of(t, w, w), block_of(r, w, w));
      const Dense reflectors = dense_of(v, m, w);
      const Dense q = eye(m, w) - reflectors * (dense_of(t, w, w) * op(Op::adjoint, reflectors.block(0, 0, w, w)));
      expect_qr(type_of<T>, a, q, dense_of(r, w, w));
    }
  });
}

TEST(CpuLargest, FindsTheLargestValueAndAnyNanAtEveryPosition) {
  on_every_target([] {
    for (std::size_t at = 0; at < 70; ++at) {
      std::vector<float> values(70, 1);
      values[at] = -3;
      EXPECT_EQ(cpu::simd::largest(values.data(), 70), 3);
      values[at] = at % 2 == 0 ? NAN : -INFINITY;
      EXPECT_TRUE(std::isnan(cpu::simd::largest(values.data(), 70)));
      std::array<float, 10> rows{};
      cpu::simd::largest_of_rows<float>(block_of(values, 10, 7), rows.data());
      EXPECT_TRUE(std::isnan(rows.at(at % 10)));
      EXPECT_EQ(std::ranges::count(rows, 1), 9);
    }
  });
}

}  // namespace
}  // namespace tegula::test
