// Makes and applies one group of Householder reflectors on a padded block. Included once per instruction set.
//
// V is explicit here: ones on its diagonal and zeros above. All loops then run over whole vectors.

#include "codelets/cpu/simd/padded_block-inl.hpp"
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
HWY_INLINE void project(PaddedBlock<T> v, PaddedBlock<T> c, T* out, Index row_step, Index col_step) {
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
HWY_NOINLINE void project_group(const PaddedBlock<T>& v, const PaddedBlock<T>& c, T* out, Index row_step,
                                Index col_step) {
  constexpr Index M = has_32_registers ? group / 2 : tile_height<T>;  // Twice the registers save a pass over `c`.
  Index k = 0;
  for (; k + M <= group; k += M) project<M, tile_width<T>>(v.from(0, k), c, out + (k * row_step), row_step, col_step);
  if constexpr (constexpr Index rest = group % M; rest > 0) {
    project<rest, tile_width<T>>(v.from(0, k), c, out + (k * row_step), row_step, col_step);
  }
}

/// C -= V W on M vectors of rows from `i`. W is as wide as a register tile. C comes in last, so that no product waits
/// for it.
template <Index M, Scalar T>
HWY_INLINE void subtract(PaddedBlock<T> v, const T* w, PaddedBlock<T> c, Index i) {
  constexpr Index N = tile_width<T>;
  std::array<Pack<T>, M * N> tile;
  v = v.from(i, 0);
#pragma GCC unroll 8
  for (Index k = 0; k < group; ++k) {
    std::array<Pack<T>, M> left;
#pragma GCC unroll 4
    for (Index m = 0; m < M; ++m) left[m] = v.load(m * Pack<T>::lanes, 0);
    v = v.from(0, 1);
    asm("" : "+r"(v.data), "+r"(w));  // Or each step gets a pointer of its own, and W is spread over the stack.
#pragma GCC unroll 4
    for (Index j = 0; j < N; ++j) {
      const Pack<T> right = Pack<T>::of(w[k + (j * group)]);
#pragma GCC unroll 4
      for (Index m = 0; m < M; ++m) {
        if (k == 0) tile[m + (j * M)] = left[m].times(right);
        if (k > 0) tile[m + (j * M)].template accumulate<false>(left[m], right);
      }
    }
  }
#pragma GCC unroll 16
  for (Index x = 0; x < M * N; ++x) {
    const Index row = i + (x % M * Pack<T>::lanes);
    c.store(row, x / M, c.load(row, x / M).minus(tile[x]));
  }
}

/// op(T) of a group as a real matrix, which acts on the parts of complex entries as they lie.
template <Scalar T>
class Weights {
 public:
  HWY_INLINE Weights(Op op, Square<T>& t) {
    T* column = entries_.data();
    for (Index k = 0; k < group; ++k, column += height) {
      for (Index i = 0; i < group; ++i) {
        const T x = column[i] = op == Op::none ? t(i, k) : conjugate(t(k, i));
        if constexpr (is_complex<T>) column[group + i] = {-x.imag(), x.real()};
      }
    }
  }

  /// Multiplies a register tile's width of columns.
  HWY_INLINE void multiply(const T* from, T* to) const {
    const hn::CappedTag<R, height> d;
    const auto* const matrix = reinterpret_cast<const R*>(entries_.data());
    for (Index j = 0; j < tile_width<T>; ++j) {
      const auto* const x = reinterpret_cast<const R*>(from + (j * group));
      for (Index i = 0; i < height; i += static_cast<Index>(hn::MaxLanes(d))) {
        auto sum = hn::Zero(d);
#pragma GCC unroll 16
        for (Index k = 0; k < height; ++k)
          sum = hn::MulAdd(hn::LoadU(d, matrix + i + (k * height)), hn::Set(d, x[k]), sum);
        hn::StoreU(sum, d, reinterpret_cast<R*>(to + (j * group)) + i);
      }
    }
  }

 private:
  using R = Real<T>;
  static constexpr Index height = group * PaddedBlock<T>::planes;
  std::array<T, group * height> entries_;
};

/// C = (I - V op(T) V^H) C for the first `cols` columns, a few at a time, which stay in L1 meanwhile.
template <Scalar T>
HWY_NOINLINE void apply_group(Op op, PaddedBlock<T> v, Square<T>& t, PaddedBlock<T> c, Index cols, Lookahead& next) {
  constexpr Index N = tile_width<T>;
  constexpr Index stride = tile_height<T> * Pack<T>::lanes;
  const Weights<T> weights(op, t);
  for (Index j = 0; j < cols; j += N) {
    const PaddedBlock<T> part = c.from(0, j);
    std::array<T, group * N> products;
    project_group(v, part, products.data(), 1, group);
    std::array<T, group * N> w;
    weights.multiply(products.data(), w.data());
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
HWY_INLINE void reflect(PaddedBlock<T> a, Index width, const std::array<T, group>& steps, T* dots) {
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

/// V^H V for a group, on and above the diagonal.
template <Scalar T>
HWY_NOINLINE void project_on_itself(const PaddedBlock<T>& v, Square<T>& out) {
  if constexpr (is_complex<T>) {
    for (Index j = 0; j < group; j += 2) {
      for (Index k = 0; k < j; k += 2) project<2, 2>(v.from(0, k), v.from(0, j), &out(k, j), 1, group);
      project<2, 2, true>(v.from(0, j), v.from(0, j), &out(j, j), 1, group);
    }
  } else {
    project<4, 4, true>(v, v, &out(0, 0), 1, group);
    project<4, 4, true>(v.from(0, 4), v.from(0, 4), &out(4, 4), 1, group);
    for (Index j = 4; j < group; j += 2) project<4, 2>(v, v.from(0, j), &out(0, j), 1, group);
  }
}

/// The T of a group, from its explicit V and its `count` scalars.
template <Scalar T>
Square<T> triangular_factor(const PaddedBlock<T>& v, const T* tau, Index count) {
  Square<T> t;
  project_on_itself(v, t);
  for (Index j = 0; j < group; ++j) extend_triangular_factor(t.block(), j, j < count ? tau[j] : T{});
  return t;
}

/// Factors the first `count` <= group columns, and updates the rest of the group. Leaves V in the padded block, and the
/// rows of R in `r`.
template <Scalar T>
HWY_NOINLINE void factor_group(PaddedBlock<T> a, Index count, T* tau, Square<T>& r) {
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
