// Sums of products in doubled precision, and what refinement does with each entry of them. Cores and GPUs share this.
//
// Whatever the type of A, the vectors are in double precision, and an unknown is the sum of a high and a low word. The
// blocks here are real: a complex entry takes `parts` = 2 rows. Sizes of complex numbers are |re| + |im|, as in LAPACK.
#pragma once

#include <cmath>

#include "runtime/block.hpp"

namespace tegula::detail {

/// The type of the same kind in double precision.
template <Scalar T>
using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <Scalar T>
inline constexpr Index parts_of = is_complex<T> ? 2 : 1;

template <class T, class R = std::conditional_t<std::is_const_v<T>, const Real<std::remove_const_t<T>>,
                                                Real<std::remove_const_t<T>>>>
Block<R> as_reals(Block<T> a) {
  constexpr Index parts = parts_of<std::remove_const_t<T>>;
  return {reinterpret_cast<R*>(a.data), parts * a.rows, a.cols, parts * a.ld};
}

/// The columns that a `DoubledSum` takes in a block.
inline constexpr Index sum_words = 4;

/// A sum of terms a (x + x_low), with an error of about epsilon squared times `size` (Ogita, Rump and Oishi, 2005).
struct DoubledSum {
  double high = 0;
  double low = 0;   ///< With `high`, the sum of a x.
  double tail = 0;  ///< The sum of a x_low.
  double size = 0;  ///< The sum of |a| (|x| + least), where an x under `least` has lost digits to underflow.

  TEGULA_HOST_DEVICE static DoubledSum load(Block<const double> sums, Index i, Index j) {
    j *= sum_words;
    return {sums(i, j), sums(i, j + 1), sums(i, j + 2), sums(i, j + 3)};
  }

  TEGULA_HOST_DEVICE void store(Block<double> sums, Index i, Index j) const {
    j *= sum_words;
    sums(i, j) = high;
    sums(i, j + 1) = low;
    sums(i, j + 2) = tail;
    sums(i, j + 3) = size;
  }

  /// Knuth's two-sum.
  TEGULA_HOST_DEVICE void add(const DoubledSum& other) {
    const double sum = high + other.high;
    const double taken = sum - high;
    low += ((high - (sum - taken)) + (other.high - taken)) + other.low;
    high = sum;
    tail += other.tail;
    size += other.size;
  }

  TEGULA_HOST_DEVICE void add(double x, double x_low) { add({x, 0, x_low, std::abs(x)}); }

  /// The rounded product is an `fma` too, so that no compiler can contract it with the sum.
  TEGULA_HOST_DEVICE void add_product(double a, double x, double x_low, double least) {
    const double product = std::fma(a, x, 0.0);
    add({product, std::fma(a, x, -product), a * x_low, std::abs(a) * (std::abs(x) + least)});
  }

  /// Adds the terms first, first + step, ... of real row i of op(A) (X + X_low), in column j.
  template <class R>
  TEGULA_HOST_DEVICE void add_terms(Index parts, bool adjoint, Block<const R> a, Block<const double> x,
                                    Block<const double> x_low, double least, Index i, Index j, Index first,
                                    Index step) {
    const Index row = i / parts;
    const Index part = i % parts;
    const double sign = (part == 0) == adjoint ? 1 : -1;
    for (Index k = first; parts * k < x.rows; k += step) {
      const R* const entry = adjoint ? &a(parts * k, row) : &a(parts * row, k);
      const Index same = (parts * k) + part;
      add_product(entry[0], x(same, j), x_low(same, j), least);
      if (parts == 2) add_product(sign * entry[1], x(same ^ 1, j), x_low(same ^ 1, j), least);
    }
  }
};

// Each of the rest visits entry (i, j) of its last block.

/// sums += terms
struct AddSums {
  static constexpr auto name = "add_sums";
  static constexpr Index words = sum_words;
  Index parts;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const double> terms, Block<double> sums) const {
    for (Index p = parts * i; p < parts * (i + 1); ++p) {
      DoubledSum sum = DoubledSum::load(sums, p, j);
      sum.add(DoubledSum::load(terms, p, j));
      sum.store(sums, p, j);
    }
  }
};

TEGULA_HOST_DEVICE inline double size_at(Index parts, Block<const double> a, Index i, Index j) {
  return std::abs(a(parts * i, j)) + (parts == 2 ? std::abs(a((2 * i) + 1, j)) : 0);
}

TEGULA_HOST_DEVICE inline void set_real(Index parts, Block<double> a, Index i, Index j, double value) {
  a(parts * i, j) = value;
  if (parts == 2) a((2 * i) + 1, j) = 0;
}

TEGULA_HOST_DEVICE inline double quotient(double a, double b) { return a == 0 ? 0 : a / b; }

/// r = c - sums, less z if the equation has that term too. `terms` is the sum of the sizes of all terms. `error` is
/// |r| over that, and `rounded_error` the same without the low words.
struct FinishResidual {
  static constexpr auto name = "finish_residual";
  static constexpr Index words = 1;
  Index parts;
  bool subtracts_z;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const double> sums, Block<const double> c,
                                     Block<const double> z, Block<const double> z_low, Block<double> r,
                                     Block<double> terms, Block<double> error, Block<double> rounded_error) const {
    double size = 0;
    double rounded = 0;
    for (Index p = parts * i; p < parts * (i + 1); ++p) {
      DoubledSum sum = DoubledSum::load(sums, p, j);
      if (subtracts_z) sum.add(z(p, j), z_low(p, j));
      sum.add(-c(p, j), 0);
      r(p, j) = -((sum.high + sum.low) + sum.tail);
      rounded += std::abs(sum.high + sum.low);
      size += sum.size;
    }
    set_real(parts, terms, i, j, size);
    size += 0x1p-1022;  // Smaller terms have lost digits themselves.
    set_real(parts, error, i, j, quotient(size_at(parts, r, i, j), size));
    set_real(parts, rounded_error, i, j, quotient(rounded, size));
  }
};

/// change = |dz| / (|z| + least)
struct RelativeChange {
  static constexpr auto name = "relative_change";
  static constexpr Index words = 1;
  Index parts;
  double least;
  bool skips_zeros;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const double> dz, Block<const double> z,
                                     Block<double> change) const {
    const double size = size_at(parts, z, i, j);
    set_real(parts, change, i, j, skips_zeros && size == 0 ? 0 : size_at(parts, dz, i, j) / (size + least));
  }
};

/// z + z_low += dz. An unknown becomes zero if it is then under `noise` times this correction or the one before.
struct Correct {
  static constexpr auto name = "correct";
  static constexpr Index words = 1;
  Index parts;
  bool single;  ///< Whether the high word is to be a `float`, if its range allows.
  double noise;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const double> dz, Block<const double> before,
                                     Block<double> z, Block<double> z_low) const {
    for (Index p = parts * i; p < parts * (i + 1); ++p) {
      DoubledSum sum{z(p, j), z_low(p, j)};
      sum.add(dz(p, j), 0);
      double high = sum.high + sum.low;
      if (single && std::abs(high) < 0x1.fffffep127) high = static_cast<float>(high);
      const bool zero = std::abs(high) < noise * std::fmax(std::abs(dz(p, j)), std::abs(before(p, j)));
      z(p, j) = zero ? 0 : high;
      z_low(p, j) = zero ? 0 : (sum.high - high) + sum.low;
    }
  }
};

/// Multiplies `noise` by |r| and the error that r may have: `roundoff` times its terms, or what underflows.
struct WeighByResidual {
  static constexpr auto name = "weigh_by_residual";
  static constexpr Index words = 1;
  Index parts;
  double roundoff;

  TEGULA_HOST_DEVICE void operator()(Index i, Index j, Block<const double> r, Block<const double> terms,
                                     Block<double> noise) const {
    const double size = terms(parts * i, j);
    const double weight = size_at(parts, r, i, j) + (size == 0 ? 0 : std::fmax(roundoff * size, 0x1p-1070));
    for (Index p = parts * i; p < parts * (i + 1); ++p) noise(p, j) *= weight;
  }
};

/// Expands `each(Visit, its blocks...)` for all of these, for explicit instantiation.
#define TEGULA_FOR_EACH_DOUBLED_VISIT(each, In, Out)                                                                \
  each(AddSums, In, Out) each(FinishResidual, In, In, In, In, Out, Out, Out, Out) each(RelativeChange, In, In, Out) \
      each(Correct, In, In, Out, Out) each(WeighByResidual, In, In, Out)

}  // namespace tegula::detail
