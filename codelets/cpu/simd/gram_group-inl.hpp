// Makes a group of reflectors in two passes over its rows, where that is safe. Included once per instruction set.
//
// A reflector needs only the products of its column with the later ones, and changes them by multiples of its own. So
// with X the rows below the first `group`, the steps can run on the Gram matrix X^H X. They leave a triangle U, and
// X U is those rows of V. The products are then sums of terms that may cancel. Where the terms of a column come to more
// than `growth` times its length, this way is given up, before anything has changed.

#include "codelets/cpu/simd/reflectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class GramGroup {
 public:
  /// Shorter columns are seldom near enough to orthogonal, and have little to gain.
  static constexpr Index least_rows = 96;

  /// As `factor_group`, for a whole group, and with its T. Returns whether it was safe.
  HWY_NOINLINE bool factor(const PaddedBlock<T>& a, T* tau, Square<T>& r, Square<T>& t) {
    Square<T> head;
    a.write(head.block());
    a.clear(group, group);
    const bool safe = start(a, head) && run(tau, r, t);
    if (safe) finish(a, head);
    a.read(head.block());
    return safe;
  }

 private:
  using R = Real<T>;
  static constexpr R growth = 2;
  static constexpr Index lanes = Pack<T>::lanes;
  static constexpr Index width = std::max(group, lanes);

  /// Matrices by rows, so that a step is a few vectors for each: the first rows of the group, U, and X^H X U.
  enum Part : std::uint8_t { first_rows, u, gram_u, vectors };
  HWY_INLINE PaddedBlock<T> rows_of(Part part) {
    return PaddedBlock<T>{memory_.data(), width, width}.from(0, part * group);
  }

  HWY_INLINE bool start(const PaddedBlock<T>& a, Square<T>& head) {
    Square<T> gram;
    project_on_itself(a, gram);
    for (Index j = 0; j < group; ++j) {
      if (!Reflection<T>::is_in_range(std::real(gram(j, j)))) return false;
      terms_[j] = std::sqrt(std::real(gram(j, j)));
      rows_of(u).set(j, j, 1);
      for (Index i = 0; i < group; ++i) {
        rows_of(first_rows).set(j, i, head(i, j));
        rows_of(gram_u).set(j, i, i <= j ? gram(i, j) : conjugate(gram(j, i)));
      }
    }
    return true;
  }

  /// The products of column j with all columns, below row j.
  HWY_INLINE void take_dots(Index j, const PaddedBlock<T>& dots) {
    for (Index p = 0; p < width; p += lanes) {
      Pack<T> above{};
      Pack<T> below{};
      const PaddedBlock<T> top = rows_of(first_rows);
      for (Index i = j + 1; i < group; ++i) above.add_conjugate_product(Pack<T>::of(top.get(j, i)), top.load(p, i));
      for (Index i = 0; i <= j; ++i)
        below.add_conjugate_product(Pack<T>::of(rows_of(u).get(j, i)), rows_of(gram_u).load(p, i));
      dots.store(p, 0, above.plus(below));
    }
  }

  /// Every column loses a multiple of column j, in some rows.
  HWY_INLINE static void subtract_column(Index j, const PaddedBlock<T>& multiples, const PaddedBlock<T>& rows,
                                         Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Pack<T> x = Pack<T>::of(rows.get(j, i));
      for (Index p = 0; p < width; p += lanes) {
        Pack<T> row = rows.load(p, i);
        row.subtract_product(x, multiples.load(p, 0));
        rows.store(p, i, row);
      }
    }
  }

  HWY_INLINE bool run(T* tau, Square<T>& r, Square<T>& t) {
    const PaddedBlock<T> top = rows_of(first_rows);
    const PaddedBlock<T> dots = rows_of(vectors);
    const PaddedBlock<T> multiples = dots.from(0, 1);
#pragma GCC unroll 8
    for (Index j = 0; j < group; ++j) {
      take_dots(j, dots);
      const T alpha = top.get(j, j);
      const R total = std::norm(alpha) + std::real(dots.get(j, 0));
      if (!Reflection<T>::is_in_range(total) || !(terms_[j] * terms_[j] <= growth * growth * total)) return false;

      const Reflection<T> reflection(alpha, total);
      const T to_v = to_v_[j] = reflection.to_v;
      tau[j] = reflection.tau;
      r(j, j) = reflection.beta;
      multiples.set(j, 0, 0);
      for (Index k = j + 1; k < group; ++k) {
        const T step = conjugate(tau[j]) * (top.get(k, j) + (conjugate(to_v) * dots.get(k, 0)));
        const T multiple = to_v * step;
        r(j, k) = top.get(k, j) - step;
        multiples.set(k, 0, multiple);
        terms_[k] += (std::abs(std::real(multiple)) + std::abs(std::imag(multiple))) * terms_[j];
      }
      subtract_column(j, multiples, top, j + 1, group);
      subtract_column(j, multiples, rows_of(u), 0, j + 1);
      subtract_column(j, multiples, rows_of(gram_u), 0, group);

      for (Index k = 0; k < j; ++k)
        t(k, j) = conjugate(to_v_[k] * (top.get(k, j) + (conjugate(to_v) * dots.get(k, 0))));
      extend_triangular_factor(t.block(), j, tau[j]);
    }
    return true;
  }

  /// X = X U on M vectors of rows from `i`, for a register tile's columns from `First`, and then for those before it.
  template <Index M, Index First = group - tile_width<T>>
  HWY_INLINE static void multiply(const PaddedBlock<T>& x, Square<T>& factor, Index i) {
    constexpr Index N = tile_width<T>;
    std::array<Pack<T>, M * N> tile{};
#pragma GCC unroll 8
    for (Index k = 0; k < First + N; ++k) {
      std::array<Pack<T>, M> left;
#pragma GCC unroll 4
      for (Index m = 0; m < M; ++m) left[m] = x.load(i + (m * lanes), k);
#pragma GCC unroll 4
      for (Index j = 0; j < N; ++j) {
        if (k > First + j) continue;
        const Pack<T> right = Pack<T>::of(factor(k, First + j));
#pragma GCC unroll 4
        for (Index m = 0; m < M; ++m) tile[m + (j * M)].template accumulate<false>(left[m], right);
      }
    }
#pragma GCC unroll 16
    for (Index y = 0; y < M * N; ++y) x.store(i + (y % M * lanes), First + (y / M), tile[y]);
    if constexpr (First > 0) multiply<M, First - N>(x, factor, i);
  }

  /// Leaves the first rows of V in `head`, and the others in the padded block.
  HWY_INLINE void finish(const PaddedBlock<T> a, Square<T>& head) {
    Square<T> factor;
    for (Index j = 0; j < group; ++j) {
      for (Index i = 0; i < group; ++i) {
        factor(i, j) = rows_of(u).get(j, i) * to_v_[j];
        head(i, j) = i > j ? rows_of(first_rows).get(j, i) * to_v_[j] : T(i == j ? 1 : 0);
      }
    }
    constexpr Index stride = tile_height<T> * lanes;
    Index i = a.top;
    for (; i + stride <= a.rows; i += stride) multiply<tile_height<T>>(a, factor, i);
    for (; i < a.rows; i += lanes) multiply<1>(a, factor, i);
  }

  alignas(64) std::array<R, width * PaddedBlock<T>::planes * ((3 * group) + 2)> memory_{};
  std::array<R, group> terms_{};  ///< For each column, the lengths of the columns of X that it is a sum of, added up.
  std::array<T, group> to_v_{};
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
