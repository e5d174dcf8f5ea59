// Makes and applies one group of Householder reflectors on a sheet. Included once per instruction set.
//
// V is explicit here: ones on its diagonal and zeros above. All loops then run over whole vectors.

#include "codelets/cpu/simd/sheet-inl.hpp"
// After the vectors that it uses.
#include "codelets/cpu/simd/reflection-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// A group x group matrix.
template <Scalar T>
struct Square {
  std::array<T, group * group> entries{};
  Block<T> block() { return {entries.data(), group, group, group}; }
  T& operator()(Index i, Index j) { return block()(i, j); }
};

/// out(k, j) = v_k^H c_j for the first M columns of `v` and N of `c`. With `Upper`, it is zero where k > j.
template <Index M, Index N, bool Upper = false, Scalar T>
HWY_INLINE void project(Sheet<T> v, Sheet<T> c, T* out, Index row_step, Index col_step) {
  std::array<Pack<T>, M * N> sums{};
  for (Index i = v.top; i < v.rows; i += Pack<T>::lanes) {
    std::array<Pack<T>, M> left;
#pragma GCC unroll 8
    for (Index k = 0; k < M; ++k) left[k] = v.load(i, k);
#pragma GCC unroll 8
    for (Index j = 0; j < N; ++j) {
      const Pack<T> right = c.load(i, j);
#pragma GCC unroll 8
      for (Index k = 0; k < M; ++k) {
        if (!Upper || k <= j) sums[k + (j * M)].add_conjugate_product(left[k], right);
      }
    }
  }
#pragma GCC unroll 16
  for (Index x = 0; x < M * N; ++x) out[(x % M * row_step) + (x / M * col_step)] = sums[x].sum();
}

/// The same for a whole group of `v` and a register tile's width of `c`.
template <Scalar T>
HWY_NOINLINE void project_group(Sheet<T> v, Sheet<T> c, T* out, Index row_step, Index col_step) {
  constexpr Index M = HWY_TARGET == HWY_AVX3 ? group / 2 : tile_height<T>;  // Twice the registers save a pass over `c`.
  Index k = 0;
  for (; k + M <= group; k += M) project<M, tile_width<T>>(v.from(0, k), c, out + (k * row_step), row_step, col_step);
  if constexpr (constexpr Index rest = group % M; rest > 0) {
    project<rest, tile_width<T>>(v.from(0, k), c, out + (k * row_step), row_step, col_step);
  }
}

/// C -= V W on M vectors of rows from `i`. W is row-major, and as wide as a register tile.
template <Index M, Scalar T>
HWY_INLINE void subtract(Sheet<T> v, const T* w, Sheet<T> c, Index i) {
  constexpr Index N = tile_width<T>;
  std::array<Pack<T>, M * N> tile;
#pragma GCC unroll 16
  for (Index x = 0; x < M * N; ++x) tile[x] = c.load(i + (x % M * Pack<T>::lanes), x / M);
#pragma GCC unroll 1
  for (Index k = 0; k < group; ++k) {
    std::array<Pack<T>, M> left;
#pragma GCC unroll 4
    for (Index m = 0; m < M; ++m) left[m] = v.load(i + (m * Pack<T>::lanes), k);
#pragma GCC unroll 4
    for (Index j = 0; j < N; ++j) {
      const Pack<T> right = Pack<T>::of(w[(k * N) + j]);
#pragma GCC unroll 4
      for (Index m = 0; m < M; ++m) tile[m + (j * M)].subtract_product(left[m], right);
    }
  }
#pragma GCC unroll 16
  for (Index x = 0; x < M * N; ++x) c.store(i + (x % M * Pack<T>::lanes), x / M, tile[x]);
}

/// C = (I - V op(T) V^H) C for the first `cols` columns, a few at a time, which stay in the first cache meanwhile.
template <Scalar T>
HWY_NOINLINE void apply_group(Op op, Sheet<T> v, Square<T>& t, Sheet<T> c, Index cols, Lookahead& next) {
  constexpr Index N = tile_width<T>;
  constexpr Index stride = tile_height<T> * Pack<T>::lanes;
  Square<T> factor;
  for (Index k = 0; k < group; ++k) {
    for (Index l = 0; l < group; ++l) factor(l, k) = op == Op::none ? t(k, l) : conjugate(t(l, k));
  }
  for (Index j = 0; j < cols; j += N) {
    const Sheet<T> part = c.from(0, j);
    std::array<T, group * N> products;
    std::array<T, group * N> w{};
    project_group(v, part, products.data(), N, 1);
    for (Index k = 0; k < group; ++k) {
      for (Index l = 0; l < group; ++l) {
        for (Index n = 0; n < N; ++n) w[(k * N) + n] += factor(l, k) * products[(l * N) + n];
      }
    }
    Index i = v.top;
    for (; i + stride <= v.rows; i += stride) {
      next.step();
      subtract<tile_height<T>>(v, w.data(), part, i);
    }
    for (; i < v.rows; i += Pack<T>::lanes) subtract<1>(v, w.data(), part, i);
  }
}

/// With x the first of `width` columns: x = steps[0] x, and then column k loses steps[k] x. The same pass takes the
/// products of the second column with itself and with those after it, which the next reflector needs. N counts down to
/// `width`, so that each width has a loop of its own, with the steps and the sums in registers.
template <Index N, Scalar T>
HWY_INLINE void reflect(Sheet<T> a, Index width, const std::array<T, group>& steps, T* dots) {
  if constexpr (N > 1) {
    if (width < N) return reflect<N - 1>(a, width, steps, dots);
  }
  std::array<Pack<T>, N> w;
  std::array<Pack<T>, N> sums{};
#pragma GCC unroll 8
  for (Index k = 0; k < N; ++k) w[k] = Pack<T>::of(steps[k]);
  for (Index i = a.top; i < a.rows; i += Pack<T>::lanes) {
    const Pack<T> v = a.load(i, 0).times(w[0]);
    a.store(i, 0, v);
    Pack<T> second{};
#pragma GCC unroll 8
    for (Index k = 1; k < N; ++k) {
      Pack<T> x = a.load(i, k);
      x.subtract_product(v, w[k]);
      a.store(i, k, x);
      if (k == 1) second = x;
      sums[k].add_conjugate_product(second, x);
    }
  }
#pragma GCC unroll 8
  for (Index k = 1; k < N; ++k) dots[k] = sums[k].sum();
}

/// The T of a group, from its explicit V and its `count` scalars.
template <Scalar T>
HWY_NOINLINE Square<T> triangular_factor(Sheet<T> v, const T* tau, Index count) {
  Square<T> t;
  if constexpr (is_complex<T>) {
    for (Index j = 0; j < group; j += tile_width<T>) project_group(v, v.from(0, j), &t(0, j), 1, group);
  } else {  // Three register tiles cover what lies above the diagonal.
    project<4, 3>(v, v.from(0, 5), &t(0, 5), 1, group);
    project<3, 3, true>(v.from(0, 4), v.from(0, 5), &t(4, 5), 1, group);
    project<4, 4, true>(v, v.from(0, 1), &t(0, 1), 1, group);
  }
  for (Index j = 0; j < group; ++j) extend_triangular_factor(t.block(), j, j < count ? tau[j] : T{});
  return t;
}

/// Factors the first `count` <= group columns, and updates the rest of the group. Leaves V in the sheet, and the rows
/// of R in `r`.
template <Scalar T>
HWY_NOINLINE void factor_group(Sheet<T> a, Index count, T* tau, Square<T>& r) {
  // With x the column below the diagonal, `dots` holds its products with itself and with the later columns.
  std::array<T, group> dots;
  const auto take_dots = [&](Index j) {
    constexpr Index N = 2 * tile_width<T>;
    for (Index k = 0; k < group; k += N) project<1, N>(a.from(0, j), a.from(0, k), dots.data() + k, 0, 1);
  };
  const auto lift_row = [&](Index j, Index first) {
    for (Index k = first; k < group; ++k) {
      r(j, k) = a.get(j, k);
      a.set(j, k, 0);
    }
  };
  lift_row(0, 0);
  take_dots(0);

  for (Index j = 0; j < count; ++j) {
    const Reflection<T> reflection(a, j, r(j, j), dots[j], [&] { take_dots(j); });
    const T to_v = reflection.to_v;
    tau[j] = reflection.tau;
    r(j, j) = reflection.beta;

    std::array<T, group> steps{to_v};
    for (Index k = j + 1; k < group; ++k) {
      steps[k - j] = conjugate(tau[j]) * (r(j, k) + (conjugate(to_v) * dots[k]));
      r(j, k) -= steps[k - j];
    }

    // The next row of R is updated apart, so that it stays out of the sums.
    const Index next = j + 1;
    const T v_next = next < count ? a.get(next, j) * to_v : T{};
    if (next < count) {
      lift_row(next, j);
      for (Index k = next; k < group; ++k) r(next, k) -= v_next * steps[k - j];
    }
    reflect<group>(a.from(0, j), group - j, steps, dots.data() + j);
    a.set(j, j, 1);
    if (next < count) a.set(next, j, v_next);
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
