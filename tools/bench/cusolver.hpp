// A session of cuSOLVER. Defined only in a build with it, so use it under `if constexpr (with_cusolver)`.
#pragma once

#include <memory>
#include <string>

// NOLINTBEGIN(readability-identifier-naming): cuSOLVER's own names.
struct cusolverDnContext;
struct cusolverDnParams;
// NOLINTEND(readability-identifier-naming)

namespace bench {

#ifdef TEGULA_BENCH_CUSOLVER
inline constexpr bool with_cusolver = true;
#else
inline constexpr bool with_cusolver = false;
#endif

/// Copies share the session. Keep one for all trials of a problem, so that it is warm when they are timed.
struct Cusolver {
  Cusolver();

  std::shared_ptr<cusolverDnContext> handle;
  std::shared_ptr<cusolverDnParams> params;
};

std::string cusolver_version();

}  // namespace bench
