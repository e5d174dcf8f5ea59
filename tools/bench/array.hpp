// Column-major arrays for contenders to overwrite.
#pragma once

#include <algorithm>
#include <utility>

#include <tegula/distribution.hpp>

#include "buffer.hpp"
#include "input.hpp"

namespace bench {

/// The indices along one dimension that a rank holds: every `stride`th block, from block `first` on.
struct Slice {
  Index extent = 0;
  Index block = 1;
  Index first = 0;
  Index stride = 1;

  /// Calls `visit` with each of them, in ascending order.
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    for (Index start = first * block; start < extent; start += stride * block)
      for (Index i = start, end = std::min(start + block, extent); i < end; ++i) visit(i);
  }

  [[nodiscard]] Index size() const;
};

/// A factor within a packed array.
enum class Triangle { upper, lower, unit_lower, lower_adjoint };

/// One rank's part of a matrix in host memory, without padding.
class HostArray {
 public:
  /// The whole matrix.
  HostArray(Type type, Shape shape);
  /// The local array of a block-cyclic distribution. A rank outside the grid holds nothing.
  HostArray(Type type, Shape shape, const tg::Distribution& distribution, int rank);

  [[nodiscard]] const Slice& rows() const { return rows_; }
  [[nodiscard]] const Slice& cols() const { return cols_; }
  [[nodiscard]] void* data() { return entries_.data(); }
  [[nodiscard]] Index ld() const { return std::max<Index>(rows_.size(), 1); }

  /// Sets each entry that is held here to `entry(i, j)`, for its place in the whole matrix.
  template <class Entry>
  void fill(const Entry& entry) {
    for_each([&]<class T>(Index i, Index j, T& value) { value = narrow<T>(entry(i, j)); });
  }

  /// Calls `visit(i, j, entry)` for each entry that is held here.
  template <class Visitor>
  void for_each(const Visitor& visit) {
    with_type(entries_.type(), [&]<class T>(T) {
      T* next = entries_.as<T>();
      cols_.for_each([&](Index j) { rows_.for_each([&](Index i) { visit(i, j, *next++); }); });
    });
  }

  /// The product of a triangle with a vector that every rank holds. Collective.
  [[nodiscard]] Vector times(const Ranks& ranks, Triangle triangle, const Vector& x);
  /// The same for the whole matrix, or for its adjoint. A short `x` is taken to go on with zeros.
  [[nodiscard]] Vector times(const Ranks& ranks, bool adjoint, Vector x);

 private:
  HostArray(Type type, std::pair<Slice, Slice> slices);

  Slice rows_;
  Slice cols_;
  Buffer entries_;
};

}  // namespace bench
