// The arguments that both kinds of `gemv` take.
#pragma once

#include "codelets/blas/gemv_settings.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

Digest digest_of(const GemvOptions& options, const Packed& a, const Packed& x, const Packed& y);

/// Collective. The settings for a matrix that is stored as it is, or as its transpose. Refuses a launch that any GPU of
/// the context could not make.
GemvSettings choose_gemv_settings(Call& call, const GemvOptions& options, bool transposed);

/// The same without its checks.
GemvSettings plan_of(const GemvOptions& options, bool transposed);

/// Refuses a matrix unless it is one row or one column of this length.
void expect_vector(const Call& call, std::string_view name, Shape shape, Index length);

}  // namespace tegula::detail
