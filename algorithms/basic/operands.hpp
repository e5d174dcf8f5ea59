// Gets the caller's matrices into and out of a graph, whatever their layout.
#pragma once

#include <optional>

#include "algorithms/basic/entrywise.hpp"
#include "tiles/call.hpp"
#include "tiles/defaults.hpp"

namespace tegula::detail {

inline Shape shape_of(const Region& a, Op op = Op::none) {
  return op == Op::none ? Shape{a.rows, a.cols} : Shape{a.cols, a.rows};
}

/// `wanted`, with what it leaves open chosen for a matrix of this shape.
template <Scalar T>
Distribution complete(const Call& call, const Distribution& wanted, Shape shape) {
  return complete(wanted, call.team(), shape, sizeof(T));
}

/// to = op(from). Only what lands in `part` is read.
template <Scalar T>
void load(Call& call, const Region& from, const Tiled<T>& to, Op op = Op::none, Part part = {});

/// to = op(from), for a written operand.
template <Scalar T>
void store(Call& call, const Tiled<T>& from, const Region& to, Op op = Op::none);

/// An operand to read: as it lies if BLAS can work on that, and otherwise a copy.
template <Scalar T>
Tiled<T> readable(Call& call, const Region& a, Part part = {});

/// An operand as it lies, if that is how `distribution` would have it, and BLAS can work on it.
template <Scalar T>
std::optional<Tiled<T>> in_place(Call& call, const Region& a, const Distribution& distribution);

/// A result: the caller's view `out` if there is one, and else a new matrix with the given distribution.
template <Scalar T>
Matrix<T> deliver(Call& call, const Tiled<T>& result, const View<T>* out, const Distribution& distribution,
                  Op op = Op::none);

template <Scalar T>
const Region* region_of(const View<T>* view) {
  return view == nullptr ? nullptr : &view->region();
}

}  // namespace tegula::detail
