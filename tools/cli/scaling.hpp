// Scaling of rows and columns by powers of two, which rounds nothing. What takes a matrix is collective, and all ranks
// have the same exponents.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include <tegula/arithmetic.hpp>
#include <tegula/entries.hpp>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

using Exponents = std::vector<int>;

/// Divides entry (i, j) by 2^(rows[i] + cols[j]).
struct Scaling {
  Exponents rows;
  Exponents cols;
};

enum class Lines : std::uint8_t { rows, columns };

template <Scalar T>
Scaling no_scaling(const Matrix<T>& a) {
  return {Exponents(a.rows()), Exponents(a.cols())};
}

/// The exponent of zeros: far below that of any number, however it is scaled.
inline constexpr int zero_exponent = -(1 << 20);

/// The exponent of the largest real or imaginary part in each row or column, as it would be after `scaling`.
template <Scalar T>
Exponents magnitudes(const Matrix<T>& a, const Scaling& scaling, Lines lines) {
  Exponents largest(lines == Lines::rows ? a.rows() : a.cols(), zero_exponent);
  for_each_tile(a, [&](const TileView<const T>& tile) {
    for (Index j = tile.col; j < tile.col + tile.cols; ++j) {
      for (Index i = tile.row; i < tile.row + tile.rows; ++i) {
        const T entry = tile(i - tile.row, j - tile.col);
        if (entry == T{0}) continue;
        const int exponent = std::ilogb(std::max(std::abs(std::real(entry)), std::abs(std::imag(entry))));
        int& line = largest[lines == Lines::rows ? i : j];
        line = std::max(line, exponent - scaling.rows[i] - scaling.cols[j]);
      }
    }
  });
  keep_largest(a.context(), largest);
  return largest;
}

/// The scaling that brings the largest entry of each line to about one, for one kind of line after the other.
template <Scalar T>
Scaling equilibration(const Matrix<T>& a, std::initializer_list<Lines> order) {
  Scaling scaling = no_scaling(a);
  for (const Lines lines : order) (lines == Lines::rows ? scaling.rows : scaling.cols) = magnitudes(a, scaling, lines);
  return scaling;
}

/// The scaling of rows and columns alike that brings a positive diagonal to about one.
template <Scalar T>
Scaling symmetric_equilibration(const Matrix<T>& a) {
  Exponents halves;
  for (const T entry : diagonal(a)) halves.push_back(std::real(entry) > 0 ? std::ilogb(std::real(entry)) / 2 : 0);
  return {halves, halves};
}

/// Adds to `scaling` the one exponent that brings the largest entry of all to about one, and returns that.
template <Scalar T>
int normalize(const Matrix<T>& a, Scaling& scaling) {
  int largest = zero_exponent;
  for (const int exponent : magnitudes(a, scaling, Lines::columns)) largest = std::max(largest, exponent);
  for (int& exponent : scaling.cols) exponent += largest;
  return largest;
}

template <Scalar T>
Matrix<T> scaled(Matrix<T> a, const Scaling& scaling) {
  transform(a, [&](Index i, Index j, T& entry) {
    const int exponent = -scaling.rows[i] - scaling.cols[j];
    if constexpr (is_complex<T>) {
      entry = {std::ldexp(entry.real(), exponent), std::ldexp(entry.imag(), exponent)};
    } else {
      entry = std::ldexp(entry, exponent);
    }
  });
  return a;
}

}  // namespace tegula::cli
