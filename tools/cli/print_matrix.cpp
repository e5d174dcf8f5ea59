#include "tools/cli/print_matrix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include <tegula/copy.hpp>

namespace tegula::cli {
namespace {

/// The most entries that rank 0 holds at once: enough to hide the cost of a call, and a few megabytes as text.
constexpr Index block_entries = Index{1} << 18;

/// What fits a terminal of 24 x 120 when every digit is shown.
constexpr Index terminal_rows = 20;
template <Scalar T>
constexpr Index terminal_cols = 32 / sizeof(T);

template <Scalar T>
std::string to_text(T value) {
  if constexpr (is_complex<T>) return fmt::format("{}{:+}j", value.real(), value.imag());
  return fmt::format("{}", std::real(value));
}

/// A block is some whole rows, or a part of one row that is too long, so the blocks come in the order of the text.
template <Scalar T>
void print_whole(const Launch& launch, const Matrix<T>& a) {
  const Index width = std::min(a.cols(), block_entries);
  const Index height = block_entries / width;
  for (Index row = 0; row < a.rows(); row += height) {
    for (Index col = 0; col < a.cols(); col += width) {
      const Index m = std::min(height, a.rows() - row);
      const Index n = std::min(width, a.cols() - col);
      const std::vector<T> block = gather(a.block(row, col, m, n), 0);
      if (!launch.is_root()) continue;
      std::string text;
      for (Index i = 0; i < m; ++i) {
        for (Index j = 0; j < n; ++j) {
          text += to_text(block[i + (j * m)]);
          text += col + j + 1 == a.cols() ? '\n' : ' ';
        }
      }
      launch.print(text);
    }
  }
}

/// Stands for the rows or columns that are left out.
constexpr Index gap = -1;

/// All indices if at most `limit`, and otherwise the first and the last few with a gap between.
std::vector<Index> shown_indices(Index count, Index limit) {
  std::vector<Index> indices;
  for (Index k = 0; k < std::min(count, limit); ++k) {
    if (count > limit && k == limit / 2) indices.push_back(gap);
    indices.push_back(count > limit && k >= limit / 2 ? count - limit + k : k);
  }
  return indices;
}

template <Scalar T>
void print_corners(const Launch& launch, const Matrix<T>& a) {
  const std::vector<Index> rows = shown_indices(a.rows(), terminal_rows);
  std::vector<std::string> lines(rows.size());
  for (const Index j : shown_indices(a.cols(), terminal_cols<T>)) {
    std::vector<std::string> cells;
    std::size_t width = 0;
    for (const Index i : rows) {
      cells.push_back(i == gap || j == gap ? "..." : to_text(gather(a.block(i, j, 1, 1)).front()));
      width = std::max(width, cells.back().size());
    }
    for (std::size_t k = 0; k < lines.size(); ++k) lines[k] += fmt::format("  {:>{}}", cells[k], width);
  }
  launch.print(fmt::format("{}\n", fmt::join(lines, "\n")));
  if (a.rows() > terminal_rows || a.cols() > terminal_cols<T>) {
    launch.print(fmt::format("# part of {} x {}; name an output file, or redirect, for all\n", a.rows(), a.cols()));
  }
}

}  // namespace

template <Scalar T>
void print_matrix(const Launch& launch, const Matrix<T>& a) {
  if (a.rows() == 0 || a.cols() == 0) {
    launch.print(fmt::format("# empty matrix: {} x {}\n", a.rows(), a.cols()));
  } else if (launch.on_terminal()) {
    print_corners(launch, a);
  } else {
    print_whole(launch, a);
  }
}

template void print_matrix(const Launch&, const Matrix<float>&);
template void print_matrix(const Launch&, const Matrix<double>&);
template void print_matrix(const Launch&, const Matrix<std::complex<float>>&);
template void print_matrix(const Launch&, const Matrix<std::complex<double>>&);

}  // namespace tegula::cli
