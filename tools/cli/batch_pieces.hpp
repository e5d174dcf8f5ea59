// A batch passes through rank 0 a few matrices at a time, to be checked or printed. All of these are collective.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <tegula/batch.hpp>
#include <tegula/copy.hpp>

#include "tools/cli/batch_residuals.hpp"

namespace tegula::cli {

/// Calls `visit(first, count)`.
template <Scalar T>
void for_each_piece(const Batch<T>& a, const std::function<void(Index, Index)>& visit) {
  constexpr Index piece_entries = Index{1} << 18;  // Enough to hide the cost of a call.
  const Index side = std::max({a.rows(), a.cols(), Index{1}});
  const Index step = std::max<Index>(piece_entries / side / side, 1);
  for (Index first = 0; first < a.count(); first += step) visit(first, std::min(step, a.count() - first));
}

/// Only rank 0 gets any.
template <Scalar T>
std::vector<Small> small_matrices(const Batch<T>& a) {
  const std::vector<T> entries = gather(a.entries(), 0);
  std::vector<Small> all(a.context().rank() == 0 ? a.count() : 0, {a.rows(), a.cols()});
  const bool by_rows = a.layout() == Layout::row_major;
  for (auto next = entries.begin(); Small & matrix : all) {
    for (Index k = 0; k < std::ssize(matrix.entries); ++k)
      (by_rows ? matrix(k / a.cols(), k % a.cols()) : matrix.entries[k]) = *next++;
  }
  return all;
}

/// The matrices of a column-major batch, one under the other.
template <Scalar T>
Matrix<T> piled(const Batch<T>& a) {
  Matrix<T> pile(a.context(), a.count() * a.rows(), a.cols());
  for (Index j = 0; j < a.cols(); ++j) {
    for_each_piece(a, [&](Index first, Index count) {
      const Index rows = count * a.rows();
      const std::vector<T> column = gather(a.entries().block(j * a.rows(), first, a.rows(), count), 0);
      copy(view(a.context(), column.data(), rows, 1, rows, {.rank = 0}), pile.block(first * a.rows(), j, rows, 1));
    });
  }
  return pile;
}

}  // namespace tegula::cli
