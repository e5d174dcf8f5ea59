// When Jacobi's method stops.
#pragma once

#include <optional>

namespace tegula {

/// A sweep visits every pair of columns once, and a matrix has converged when one finds nothing to rotate. Options
/// other than these defaults make the method `automatic` choose Jacobi's.
struct JacobiOptions {
  /// A pair is left alone if |a_pq| is at most this times sqrt|a_pp a_qq|; in an SVD, that is the cosine between two
  /// columns. By default a few rounding errors.
  std::optional<double> relative_tolerance{};
  /// It is also left alone if |a_pq| is at most this; in an SVD, if the length of either column is.
  double absolute_tolerance = 0;
  /// The most sweeps that rotate anything.
  int max_sweeps = 100;

  bool operator==(const JacobiOptions&) const = default;
};

}  // namespace tegula
