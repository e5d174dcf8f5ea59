// The caller's options for Jacobi's method.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include <tegula/jacobi.hpp>

#include "algorithms/solve/condition.hpp"
#include "codelets/small/job.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

inline Index digest_of(const JacobiOptions& options) {
  return Digest().add(options.relative_tolerance, options.absolute_tolerance, options.max_sweeps).value();
}

/// Whether the options of eigh or the SVD ask for it. Refuses those that make no sense.
template <class Options>
bool asks_for_jacobi(const Call& call, const Options& options) {
  using Method = decltype(options.method);
  const auto& [relative, absolute, sweeps] = options.jacobi;
  check_tolerance(call, relative, "relative_tolerance");
  if (!(absolute >= 0) || std::isinf(absolute))
    call.refuse(fmt::format("absolute_tolerance is {}, but must be finite and not negative", absolute));
  if (sweeps < 0) call.refuse(fmt::format("max_sweeps is {}, but must not be negative", sweeps));
  const bool tuned = options.jacobi != JacobiOptions{};
  if (tuned && (options.method == Method::two_stage || options.method == Method::krylov))
    call.refuse("tolerances and sweeps are for the method jacobi");
  return tuned || options.method == Method::jacobi;
}

/// For a matrix that has been scaled by 2^exponent. The default tolerance is so many of `T`'s epsilon.
template <Scalar T>
Stopping stopping_of(const JacobiOptions& options, double roundings, int exponent = 0) {
  return {.relative = options.relative_tolerance.value_or(roundings * std::numeric_limits<Real<T>>::epsilon()),
          .absolute = std::ldexp(options.absolute_tolerance, exponent),
          .most_sweeps = options.max_sweeps};
}

}  // namespace tegula::detail
