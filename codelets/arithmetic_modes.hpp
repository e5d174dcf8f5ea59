// The variants of the kernels that add and multiply entries.
#pragma once

#include "codelets/modes.hpp"

namespace tegula::detail {

/// B = alpha A + beta B within a part. A term whose factor is zero is not read.
template <Scalar T>
struct Combination {
  T alpha;
  T beta;
  Part part{};
  bool real_diagonal = false;  ///< Drops the imaginary parts there.
};

/// Of a complex number.
enum class Component { real, imaginary };

/// What is done to each row or column with its entry of a vector.
enum class VectorOp { add, multiply };

}  // namespace tegula::detail
