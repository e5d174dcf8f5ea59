// The options of the SVD, for one matrix or a batch.
#pragma once

#include <tegula/svd.hpp>

#include "algorithms/jacobi/stopping.hpp"

namespace tegula::detail {

inline Digest digest_of(const SvdOptions& options) {
  return Digest().add(options.u, options.vh, options.largest.has_value(), options.largest.value_or(0), options.method,
                      options.tile, options.grid, options.placement, digest_of(options.jacobi), options.tolerance,
                      options.start.type());
}

/// What is wanted. A factor that is not has no entries.
struct SvdShapes {
  Index count;
  Shape u;
  Shape vh;
};

inline SvdShapes shapes_of(const Call& call, const SvdOptions& options, Shape a) {
  const Index all = std::min(a.rows, a.cols);
  const Index count = options.largest.value_or(all);
  if (count < 0 || count > all) call.refuse(fmt::format("largest is {}, but must be from 0 to {}", count, all));
  if (options.largest && (options.u == Vectors::full || options.vh == Vectors::full))
    call.refuse("full bases need all the values, not only the largest");
  const auto vectors = [&](Vectors how, Index length) {
    return how == Vectors::none ? 0 : (how == Vectors::full ? length : count);
  };
  return {count, {a.rows, vectors(options.u, a.rows)}, {vectors(options.vh, a.cols), a.cols}};
}

}  // namespace tegula::detail
