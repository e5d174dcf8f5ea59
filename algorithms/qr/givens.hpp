// QR by Givens rotations.
//
// A panel's rows are folded, block after block, into a triangle. The same rotations fold the other columns into the
// rows beside that triangle, which visit the owner of each block in turn. Block i of panel k waits only for block i - 1
// of panel k and block i of panel k - 1, so the tasks run in wavefronts. A row takes part from its first nonzero entry
// on.
#pragma once

#include "tiles/loops/queue.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

/// The rotations of one panel.
template <Scalar T>
class Sweep {
 public:
  /// Folds these rows of a panel into the triangle `r`, which it may move to another rank. With `seed`, the first rows
  /// become the triangle.
  Sweep(Queue queue, Window<T>& r, const Tiled<T>& panel, const Ranges& rows, bool seed);

  /// Rotates the rows of `c`, within one column of tiles, against `top`. Returns `top`, wherever it has got to.
  [[nodiscard]] Window<T> apply(Queue queue, Op op, Window<T> top, const Tiled<T>& c) const;

 private:
  std::vector<std::pair<Range, Window<T>>> blocks_;
};

template <Scalar T>
class Givens {
 public:
  /// Collective. Waits, and then leaves R in the upper triangle, and nothing of use below it.
  Givens(Graph& graph, const Tiled<T>& a);

  /// C = op(Q) C, for a C with the same rows on the same ranks.
  void apply(Graph& graph, Op op, const Tiled<T>& c) const;

 private:
  void apply(Queue queue, Op op, std::size_t k, const Tiled<T>& c) const;

  Ranges panels_;
  std::vector<Sweep<T>> sweeps_;
};

/// An upper triangle R and a C with its rows.
template <Scalar T>
struct Reduced {
  Tiled<T> r;
  Tiled<T> c;
};

/// Collective. Waits. Q^H [R C; A B] = [R' C'; 0 *]. A and B have the same rows, and the columns of R and C; A is
/// used up, and B becomes the *. Only the upper triangles of R and R' exist.
template <Scalar T>
Reduced<T> fold_rows(Graph& graph, const Reduced<T>& old, const Tiled<T>& a, const Tiled<T>& b);

}  // namespace tegula::detail
