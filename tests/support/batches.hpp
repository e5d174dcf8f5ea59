// Between batches and lists of plain matrices.
#pragma once

#include "tests/support/spectra.hpp"

namespace tegula::test {

using Denses = std::vector<Dense>;

Denses matrices_of(const std::vector<Named>& families);

/// So many different ones.
Denses noises(Type type, Index count, Index rows, Index cols, unsigned seed = 1);

/// A column for each of at least one matrix.
Dense stacked(const Denses& matrices, Layout layout = Layout::column_major);
Denses unstacked(const Dense& columns, Index rows, Index cols, Layout layout = Layout::column_major);

/// Whether all its entries are NaN.
bool is_lost(const Dense& a);

/// In chunks of five, which fill no vector, on all ranks.
template <Scalar T>
Batch<T> batch_of(const Denses& matrices, Layout layout = Layout::column_major) {
  const Dense columns = stacked(matrices, layout);
  const Matrix<T> entries = matrix_of<T>(columns, {{std::max<Index>(columns.rows, 1), 5}, {1, ctx().ranks()}});
  return Batch<T>(View<T>(entries.region()), matrices.front().rows, matrices.front().cols, layout);
}

template <class T>
Denses denses_of(const Batch<T>& a) {
  return unstacked(dense_of(a.entries()), a.rows(), a.cols(), a.layout());
}

template <Scalar T>
Values values_of(const BatchValues<T>& result, std::size_t k) {
  const auto values = result.values(static_cast<Index>(k));
  return {values.begin(), values.end()};
}

}  // namespace tegula::test
