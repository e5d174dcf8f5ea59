// What the sizes of a tall matrix's rows mean for its least-squares problem. Both are collective, and wait.
// Sizes are the largest parts of the lines of A.
#pragma once

#include "algorithms/basic/measure.hpp"

namespace tegula::detail {

/// Whether some column is next to nothing in all the large rows.
template <Scalar T>
bool hides_a_column(Graph& graph, const Tiled<T>& a, const Sizes& row_sizes, const Sizes& column_sizes);

/// Whether the terms of A X are so much larger than B that they cancel down to about `noise` times their size.
template <Scalar T>
bool cancels(Graph& graph, const Sizes& column_sizes, const Tiled<T>& x, const Tiled<T>& b, double noise);

}  // namespace tegula::detail
