// The leading terms of the routines' multiply-adds, for the reports of progress.
#pragma once

#include <algorithm>

#include "runtime/block.hpp"

namespace tegula::detail::flops {

inline double product(Index m, Index n, Index k) { return Shape{m, n}.area() * static_cast<double>(k); }

inline double lu(Shape a) {
  const Index k = std::min(a.rows, a.cols);
  return (product(a.rows, a.cols, k) / 2) - (product(k, k, k) / 6);
}
inline double cholesky(Index n) { return lu({n, n}) / 2; }
inline double qr(Shape a) { return 2 * lu(a); }

/// The Q of such a matrix times so many columns.
inline double reflection(Shape a, Index cols) {
  const Index k = std::min(a.rows, a.cols);
  return product((2 * a.rows) - k, k, cols);
}

/// Vectors of a two-stage reduction: divide and conquer if nothing deflates, and the two back-transformations.
inline double vectors(Shape a, Index count) {
  return (product(a.cols, a.cols, count) * (2.0 / 3 + 1)) + reflection(a, count);
}

inline double eigh(Index n, Index count) { return qr({n, n}) + vectors({n, n}, count); }

/// For a matrix that is not wide, with so many left and right vectors.
inline double svd(Shape a, bool qr_first, Index left, Index right) {
  const Shape square{a.cols, a.cols};
  if (qr_first) return qr(a) + reflection(a, left) + svd(square, false, std::min(left, a.cols), right);
  return (2 * qr(a)) + vectors(a, left) + vectors(square, right);
}

}  // namespace tegula::detail::flops
