#include "array.hpp"

namespace bench {
namespace {

std::pair<Slice, Slice> slices_of(Shape shape, const tg::Distribution& distribution, int rank) {
  const auto& [tile, grid, source_row, source_col, ranks] = distribution;
  const Index place = ranks.empty() ? rank : std::ranges::find(ranks, rank) - ranks.begin();
  if (place >= Index{grid.rows} * grid.cols) return {{shape.rows, 1, shape.rows}, {shape.cols, 1, shape.cols}};
  return {{shape.rows, tile.rows, ((place / grid.cols) + grid.rows - source_row) % grid.rows, grid.rows},
          {shape.cols, tile.cols, ((place % grid.cols) + grid.cols - source_col) % grid.cols, grid.cols}};
}

}  // namespace

Index Slice::size() const {
  if (first * block >= extent) return 0;
  const Index cycle = stride * block;
  return (extent / cycle * block) + std::clamp<Index>((extent % cycle) - (first * block), 0, block);
}

HostArray::HostArray(Type type, Shape shape)
    : HostArray(type, {Slice{shape.rows, shape.rows}, Slice{shape.cols, shape.cols}}) {}

HostArray::HostArray(Type type, Shape shape, const tg::Distribution& distribution, int rank)
    : HostArray(type, slices_of(shape, distribution, rank)) {}

HostArray::HostArray(Type type, std::pair<Slice, Slice> slices)
    : rows_(slices.first), cols_(slices.second), entries_(type, rows_.size() * cols_.size()) {}

Vector HostArray::times(const Ranks& ranks, Triangle triangle, const Vector& x) {
  Vector y(triangle == Triangle::lower_adjoint ? cols_.extent : rows_.extent);
  for_each([&](Index i, Index j, Number entry) {
    if (triangle == Triangle::upper ? i > j : i < j) return;
    if (triangle == Triangle::lower_adjoint) {
      y[j] += std::conj(entry) * x[i];
    } else {
      y[i] += triangle == Triangle::unit_lower && i == j ? x[j] : entry * x[j];
    }
  });
  return ranks.sum(std::move(y));
}

Vector HostArray::times(const Ranks& ranks, bool adjoint, Vector x) {
  x.resize(adjoint ? rows_.extent : cols_.extent);
  Vector y(adjoint ? cols_.extent : rows_.extent);
  for_each([&](Index i, Index j, Number entry) {
    if (adjoint) {
      y[j] += std::conj(entry) * x[i];
    } else {
      y[i] += entry * x[j];
    }
  });
  return ranks.sum(std::move(y));
}

}  // namespace bench
