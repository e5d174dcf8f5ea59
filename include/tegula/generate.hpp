// Matrices made from a formula. All of these are collective, and each rank computes its own tiles.
#pragma once

#include <cstdint>
#include <functional>

#include <tegula/matrix.hpp>

namespace tegula {

namespace detail {
/// Writes `count` entries of column `col`, from `row` down.
template <Scalar T>
using ColumnGenerator = std::function<void(Index row, Index col, Index count, T* out)>;

template <Scalar T>
TEGULA_API Matrix<T> generate(const Context& context, Index rows, Index cols, const ColumnGenerator<T>& generator,
                              const Distribution& distribution);
}  // namespace detail

/// The matrix whose entry (i, j) is `entry(i, j)`. It is called from several threads at once, in no fixed order, and
/// must not call Tegula. What it throws comes back as an `Error` on every rank.
template <Scalar T, std::invocable<Index, Index> Entry>
Matrix<T> generate(const Context& context, Index rows, Index cols, Entry entry, const Distribution& distribution = {}) {
  const auto column = [&entry](Index row, Index col, Index count, T* out) {
    for (Index i = 0; i < count; ++i) out[i] = static_cast<T>(entry(row + i, col));
  };
  return detail::generate<T>(context, rows, cols, column, distribution);
}

/// Ones on the diagonal and zeros elsewhere.
template <Scalar T>
TEGULA_API Matrix<T> identity(const Context& context, Index rows, Index cols, const Distribution& distribution = {});

/// Real and imaginary parts uniform in [-1, 1). Entry (i, j) depends on i, j and the seed alone.
template <Scalar T>
TEGULA_API Matrix<T> random(const Context& context, Index rows, Index cols, std::uint64_t seed = 0,
                            const Distribution& distribution = {});

}  // namespace tegula
