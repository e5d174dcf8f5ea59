// A small `gemv` in the caller's arrays, by the same two codelets as in a graph.
#pragma once

#include <tegula/gemv.hpp>

namespace tegula::detail {

/// Says whether it has done the call. It leaves all that is unusual or wrong, and then changes nothing.
template <Scalar T>
bool gemv_directly(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y, const GemvOptions& options);

}  // namespace tegula::detail
