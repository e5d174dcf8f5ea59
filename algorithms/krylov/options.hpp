// The caller's options for Krylov's method, in eigh and the SVD.
#pragma once

#include <fmt/format.h>

#include <tegula/krylov.hpp>

#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/solve/condition.hpp"

namespace tegula::detail {

/// Refuses those that make no sense. The start's vectors are of this length, and lie along `axis`. Returns their count.
template <Scalar T, class Options>
Index check_krylov_options(const Call& call, const Options& options, Index length, Axis axis) {
  check_tolerance(call, options.tolerance, "tolerance");
  const Region* const start = options.start.region();
  if (start == nullptr) return 0;
  if (options.start.type() != type_of<T>)
    call.refuse(fmt::format("start is in {}, but A is in {}", name(options.start.type()), name(type_of<T>)));
  const Index count = axis == Axis::columns ? start->cols : start->rows;
  call.expect_shape("start", *start, axis == Axis::columns ? Shape{length, count} : Shape{count, length});
  return count;
}

/// Collective. Waits. The caller's vectors, checked, in a block of a basis. Empty if there are none.
template <Scalar T>
Tiled<T> load_start(Call& call, const StartVectors& start, const auto& basis, Transform transform) {
  const Region* const region = start.region();
  if (region == nullptr || shape_of(*region).area() == 0) return {};
  const Tiled<T> block = basis.block(transform.transpose ? region->rows : region->cols);
  load(call, *region, block, transform);
  check_input(call, block, {"start", transform.transpose});
  return block;
}

}  // namespace tegula::detail
