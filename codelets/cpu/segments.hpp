// See `CopySegments`.
#pragma once

#include <vector>

#include "codelets/modes.hpp"

namespace tegula::detail {

/// Rows, or columns, that follow one another in a source, in a target, and in the whole matrix.
struct Segment {
  Index from;
  Index to;
  Index line;
  Index count;
};
using Segments = std::vector<Segment>;

namespace cpu {

/// The rows and columns are the target's.
template <Scalar T>
void copy_segments(const Segments& rows, const Segments& cols, Transform transform, bool real_diagonal,
                   Block<const T> from, Block<T> to);

}  // namespace cpu
}  // namespace tegula::detail
