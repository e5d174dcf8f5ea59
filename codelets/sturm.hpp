// Eigenvalues of a tridiagonal matrix by counting, for cores and devices alike.
#pragma once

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
    if (pivot > -least_pivot) pivot = -least_pivot;
  }
  return count;
}

}  // namespace tegula::detail
