// Eigenvalues of a tridiagonal matrix by counting, for cores and devices alike.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/block.hpp"

namespace tegula::detail {

/// No pivot is nearer to zero than this, so no quotient overflows. An eigenvalue within twice this of zero is zero.
inline constexpr double least_pivot = 0x1p-1000;

/// All eigenvalues lie strictly between this and its negative.
inline constexpr double spectral_bound = 8;

/// The eigenvalues up to x. Row i of `t` holds diagonal entry i and the square of the entry before it, which is zero in
/// the first row. No entry of the matrix reaches two in modulus.
TEGULA_HOST_DEVICE inline Index count_up_to(Block<const double> t, double x) {
  Index count = 0;
  double pivot = 1;
  for (Index i = 0; i < t.rows; ++i) {
    pivot = (t(i, 0) - x) - (t(i, 1) / pivot);
    if (pivot >= least_pivot) continue;
    ++count;
    pivot = pivot > -least_pivot ? -least_pivot : pivot;
  }
  return count;
}

/// An interval (lower, upper] around one eigenvalue. Its width is the number of doubles in it, so 64 halvings leave
/// just one, however small the eigenvalue. Rounding is monotonic, so `count_up_to` never falls as x grows, and the
/// result does not depend on where the interval is cut.
class Bracket {
 public:
  /// Cuts the interval at so many evenly spaced points, unless it holds only one double.
  TEGULA_HOST_DEVICE bool cut(unsigned points) {
    if (width_ == 1) return false;
    width_ = (width_ + points) / (points + 1);
    return true;
  }

  [[nodiscard]] TEGULA_HOST_DEVICE double point(unsigned k) const { return nth_double(lower_ + ((k + 1) * width_)); }

  /// Keeps the piece that follows the `passed` points below the eigenvalue.
  TEGULA_HOST_DEVICE void keep(unsigned passed) { lower_ += passed * width_; }

  [[nodiscard]] TEGULA_HOST_DEVICE double eigenvalue() const {
    const double upper = nth_double(lower_ + width_);
    return upper >= -2 * least_pivot && upper <= 2 * least_pivot ? 0 : upper;
  }

 private:
  /// The bits of a positive double count the doubles between it and zero.
  static constexpr auto zero = std::bit_cast<std::uint64_t>(spectral_bound);

  /// Counting from -spectral_bound.
  TEGULA_HOST_DEVICE static double nth_double(std::uint64_t n) {
    const std::uint64_t bits = n < zero ? zero - n : n - zero;
    double modulus = 0;
    std::memcpy(&modulus, &bits, sizeof modulus);  // Device code has no `std::bit_cast`.
    return n < zero ? -modulus : modulus;
  }

  std::uint64_t lower_ = 0;
  std::uint64_t width_ = 2 * zero;
};

/// The least double x for which `count_up_to(t, x)` exceeds `place`, or zero if |x| is at most twice `least_pivot`.
inline double bisect(Block<const double> t, Index place) {
  Bracket bracket;
  while (bracket.cut(1)) bracket.keep(count_up_to(t, bracket.point(0)) <= place ? 1 : 0);
  return bracket.eigenvalue();
}

}  // namespace tegula::detail
