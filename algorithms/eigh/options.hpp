// The options of eigh, for one matrix or a batch.
#pragma once

#include <tegula/eigh.hpp>

#include "algorithms/jacobi/stopping.hpp"

namespace tegula::detail {

inline Digest digest_of(const EighOptions& options) {
  Digest digest;
  digest.add(options.vectors, options.uplo, options.subset.index(), options.method, options.tile, options.grid,
             options.placement, options.check_hermitian, digest_of(options.jacobi), options.tolerance,
             options.start.type(), options.b_tolerance);
  if (const auto* range = std::get_if<IndexRange>(&options.subset)) digest.add(range->begin, range->end);
  if (const auto* range = std::get_if<ValueRange>(&options.subset)) digest.add(range->lower, range->upper);
  return digest;
}

/// The places of the values that may be wanted.
inline Range candidates(const Call& call, const EighOptions& options, Index n) {
  if (const auto* range = std::get_if<ValueRange>(&options.subset);
      range != nullptr && !(range->lower <= range->upper)) {
    call.refuse(fmt::format("the range of values is ({}, {}], but its ends must be numbers in order", range->lower,
                            range->upper));
  }
  const auto* range = std::get_if<IndexRange>(&options.subset);
  if (range == nullptr) return {0, n};
  if (range->begin < 0 || range->begin > range->end || range->end > n) {
    call.refuse(
        fmt::format("the range of indices is [{}, {}), but must lie within [0, {})", range->begin, range->end, n));
  }
  return {range->begin, range->end};
}

}  // namespace tegula::detail
