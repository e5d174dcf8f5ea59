#include "tests/support/batches.hpp"

#include <algorithm>
#include <cmath>

namespace tegula::test {
namespace {

Dense as_stored(const Dense& a, Layout layout) { return op(layout == Layout::row_major ? Op::transpose : Op::none, a); }

}  // namespace

Denses matrices_of(const std::vector<Named>& families) {
  Denses all;
  for (const Named& family : families) all.push_back(family.matrix);
  return all;
}

Denses noises(Type type, Index count, Index rows, Index cols, unsigned seed) {
  return unstacked(noise(type, rows * cols, count, seed), rows, cols);
}

Dense stacked(const Denses& matrices, Layout layout) {
  Dense columns(matrices.front().rows * matrices.front().cols, std::ssize(matrices));
  auto next = columns.entries.begin();
  for (const Dense& a : matrices) next = std::ranges::copy(as_stored(a, layout).entries, next).out;
  return columns;
}

Denses unstacked(const Dense& columns, Index rows, Index cols, Layout layout) {
  Denses all;
  for (Index k = 0; k < columns.cols; ++k) {
    all.emplace_back(rows, cols, [&](Index i, Index j) {
      return columns(layout == Layout::row_major ? j + (i * cols) : i + (j * rows), k);
    });
  }
  return all;
}

bool is_lost(const Dense& a) {
  return std::ranges::all_of(a.entries, [](Wide x) { return std::isnan(x.real()); });
}

}  // namespace tegula::test
