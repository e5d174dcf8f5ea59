// Gets the caller's matrices into and out of a graph, whatever their layout.
#pragma once

#include <optional>

#include "algorithms/parts/entrywise.hpp"
#include "tiles/call.hpp"
#include "tiles/defaults.hpp"

namespace tegula::detail {

inline Shape shape_of(const Region& a, Op op = Op::none) {
  return op == Op::none ? Shape{a.rows, a.cols} : Shape{a.cols, a.rows};
}

/// `wanted`, with what it leaves open chosen for a matrix of this shape.
template <Scalar T>
Distribution complete(const Call& call, const Distribution& wanted, Shape shape) {
  return complete(wanted, call.context(), shape, sizeof(T));
}

/// The transform between a matrix and a region as it is stored, and the tiles of the region that face the matrix's.
std::pair<Transform, TileSize> facing(const Distribution& matrix, const Region& region, Transform transform);

/// to = wanted(from). Only what lands in its part is read.
template <Scalar T>
void load(Call& call, const Region& from, const Tiled<T>& to, Transform wanted);

template <Scalar T>
void load(Call& call, const Region& from, const Tiled<T>& to, Op op = Op::none, Part part = {}) {
  load(call, from, to, {transform_of(op).transpose, transform_of(op).conjugate, part});
}

/// to = wanted(from), for a written operand and a transform without a part.
template <Scalar T>
void store(Call& call, const Tiled<T>& from, const Region& to, Transform wanted);

template <Scalar T>
void store(Call& call, const Tiled<T>& from, const Region& to, Op op = Op::none) {
  store(call, from, to, transform_of(op));
}

/// An operand to read: as it lies if BLAS can work on that, and otherwise a copy.
template <Scalar T>
Tiled<T> readable(Call& call, const Region& a, Part part = {});

/// An operand as it lies, if that is how `distribution` would have it, and BLAS can work on it.
template <Scalar T>
std::optional<Tiled<T>> in_place(Call& call, const Region& a, const Distribution& distribution);

/// op(A), laid out as `distribution` says, to be worked in: the input itself if that is allowed and possible, or a copy
/// of its `part`.
template <Scalar T>
Tiled<T> working_matrix(Call& call, const Input<T>& a, const Distribution& distribution, Op op = Op::none,
                        Part part = {});

/// Where a factorization that was made in `work` lies, which makes it an operand of later calls.
template <Scalar T>
Region memory_of(const Input<T>& a, const Tiled<T>& work) {
  if (work.tiles()->borrowed()) return a.region;
  const auto [row, col] = work.offset();
  return {own(work.tiles()).storage, row, col, work.rows(), work.cols()};
}

/// Collective, before the first task. Whether both operands are given, and may share memory on some rank.
bool overlap(Call& call, const Region* a, const Region* b);

/// Refuses a B or an X that does not fit A.
void check_system(const Call& call, Shape a, const Region& b, const Region* x);

/// Collective. B, checked, in the top rows of a matrix with the rows of `like`.
template <Scalar T>
Tiled<T> load_right_hand_side(Call& call, const Tiled<T>& like, const Region& b);

/// A result: the caller's view `out` if there is one, and else a new matrix with the given distribution.
template <Scalar T>
Matrix<T> deliver(Call& call, const Tiled<T>& result, const View<T>* out, const Distribution& distribution,
                  Op op = Op::none);

/// Collective. The same for a result that may have overflowed, which is then refused by its name. Waits.
template <Scalar T>
Matrix<T> deliver_checked(Call& call, const Tiled<T>& result, std::string_view what, const View<T>* out,
                          const Distribution& distribution);

/// Collective. A result that `write` can give any tiling: straight into the caller's view where that is possible.
template <Scalar T>
Matrix<T> produce(Call& call, Shape shape, const View<T>* out, const Distribution& distribution,
                  const std::type_identity_t<std::function<void(const Tiled<T>&)>>& write);

/// The same for the leading columns of the view, where `write` needs the rows of `like` on the same ranks. `wanted` is
/// what the caller asked for `like`.
template <Scalar T>
Matrix<T> produce_beside(Call& call, const Tiled<T>& like, Index cols, const View<T>* out, const Distribution& wanted,
                         const std::type_identity_t<std::function<void(const Tiled<T>&)>>& write);

inline Precision precision_of(bool tf32) { return tf32 ? Precision::tf32 : Precision::full; }

template <Scalar T>
const Region* region_of(const View<T>* view) {
  return view == nullptr ? nullptr : &view->region();
}

}  // namespace tegula::detail
