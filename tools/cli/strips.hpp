// Work on single entries, which the library has no routine for. A matrix passes through rank 0 a few rows at a time.
// All of these are collective, and only rank 0's vectors count.
#pragma once

#include <algorithm>
#include <vector>

#include <tegula/copy.hpp>

namespace tegula::cli {

/// Some whole rows of a matrix, column-major. Only rank 0 has the entries.
template <Scalar T>
struct Strip {
  Index first_row = 0;
  Index rows = 0;
  Index cols = 0;
  std::vector<T> entries;

  /// Calls `visit(i, j, entry)` for each entry that is held here, with its place in the whole matrix.
  template <class Visitor>
  void for_each(const Visitor& visit) {
    if (entries.empty()) return;
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) visit(first_row + i, j, entries[i + (j * rows)]);
    }
  }
};

template <Scalar T, class Visitor>
void for_each_strip(const Matrix<T>& a, const Visitor& visit) {
  constexpr Index strip_entries = Index{1} << 21;  // Enough to hide the cost of a call.
  if (a.cols() == 0) return;
  const Index height = std::max<Index>(strip_entries / a.cols(), 1);
  for (Index row = 0; row < a.rows(); row += height) {
    const Index rows = std::min(height, a.rows() - row);
    Strip<T> strip{row, rows, a.cols(), gather(a.block(row, 0, rows, a.cols()), 0)};
    visit(strip);
  }
}

/// Keeps what `change` does to each strip.
template <Scalar T, class Change>
void change_strips(Matrix<T>& a, const Change& change) {
  for_each_strip(a, [&](Strip<T>& strip) {
    change(strip);
    copy(view(a.context(), strip.entries.data(), strip.rows, strip.cols, strip.rows, {.rank = 0}),
         a.block(strip.first_row, 0, strip.rows, strip.cols));
  });
}

/// Makes A the Hermitian matrix that its triangle `uplo` stands for.
template <Scalar T>
void mirror(Matrix<T>& a, Uplo uplo) {
  change_strips(a, [&](Strip<T>& strip) {
    const std::vector<T> columns = gather(a.block(0, strip.first_row, a.rows(), strip.rows), 0);
    strip.for_each([&](Index i, Index j, T& entry) {
      if (i == j) entry = std::real(entry);
      if (uplo == Uplo::lower ? i >= j : i <= j) return;
      entry = columns[j + ((i - strip.first_row) * a.rows())];
      if constexpr (is_complex<T>) entry = std::conj(entry);
    });
  });
}

/// A = A[:, permutation].
template <Scalar T>
void permute_columns(Matrix<T>& a, const std::vector<Index>& permutation) {
  change_strips(a, [&](Strip<T>& strip) {
    const std::vector<T> before = strip.entries;
    strip.for_each(
        [&](Index i, Index j, T& entry) { entry = before[i - strip.first_row + (permutation[j] * strip.rows)]; });
  });
}

}  // namespace tegula::cli
