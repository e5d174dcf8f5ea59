// What a task does to each matrix of a chunk of a batch.
//
// The routines in this folder are written once, for a *group* that works on a matrix together. On a GPU that is a
// thread block. On a core it is one thread whose numbers are vectors, with a matrix in each lane. So they never branch
// on a number, and files that end in `-inl.hpp` are included within the namespace of each instruction set. A group has
//   Entry, Finding                     an entry and a real number, as the chunk holds them;
//   Number, Value                      a real number and an entry, as the group works on them;
//   each(count, f), each(m, n, f)      f(k) or f(i, j), in any order;
//   each_below(order, f)               f(i, j) for i > j;
//   along(length, lines, f)            f(line)(i);
//   reduce(length, lines, zero, f, g)  g(line, the sum of f(i, line));
//   anywhere(mask)                     whether a mask is set on any thread, lane by lane;
//   load, store, scatter               the moves in which lanes differ in their addresses.
// All but the last three end in a barrier. Only the second pass of a solve branches on numbers: it is never run in
// lanes.
#pragma once

#include <algorithm>

#include <tegula/status.hpp>

#include "runtime/block.hpp"

namespace tegula::detail {

/// Where a matrix lies in its column of a chunk. One without entries is left out.
struct Placing {
  int rows = 0;
  int cols = 0;
  int row_step = 0;
  int col_step = 0;
  bool conjugate = false;

  [[nodiscard]] Placing adjoint() const { return {cols, rows, col_step, row_step, !conjugate}; }
  [[nodiscard]] TEGULA_HOST_DEVICE bool wanted() const { return rows > 0 && cols > 0; }
};

/// When Jacobi's method leaves a pair alone, given its Hermitian 2 x 2 matrix. Sizes are in the units of the input.
struct Stopping {
  double relative = 0;    ///< If the off-diagonal entry is at most this times the geometric mean of the diagonal,
  double absolute = 0;    ///< or at most this; in an SVD, if a column is no longer than this;
  double vanishing = -1;  ///< or if a diagonal entry of an eigenproblem is at most this.
  int most_sweeps = 0;
};

/// | routine     | a                       | b | x            | y             | values                 |
/// |-------------|-------------------------|---|--------------|---------------|------------------------|
/// | eigh        | its lower triangle      |   | vectors      |               | ascending              |
/// | svd         | not wide                |   | left vectors | right vectors | descending             |
/// | qr          | A                       |   | Q            | R             |                        |
/// | solve       | A, or A^H if it is wide | B | X            |               | see `SolveValue`       |
/// | cholesky    | its lower triangle      |   | L            |               |                        |
/// | determinant | A                       |   |              |               | see `DeterminantValue` |
struct SmallJob {
  enum class Routine { eigh, svd, qr, solve, cholesky, determinant };

  enum class Way {
    by_default,      ///< Jacobi's method, Householder's, or elimination.
    by_iteration,    ///< An eigenproblem is made tridiagonal for the QR iteration. Only in lanes.
    by_lapack,       ///< A core takes the matrices one by one.
    lone,            ///< Jacobi's method for an eigenproblem of one matrix, which would leave all lanes but one idle.
    by_elimination,  ///< The second pass of a solve, for the matrices that Householder's method left `not_converged`.
  };

  /// The rows of the findings, which have a column for each matrix.
  enum Row { status_row, sweeps_row, first_value_row };

  enum SolveValue { rcond, error_bound, backward_error, solve_values };
  enum DeterminantValue { real_fraction, imaginary_fraction, binary_exponent, determinant_values };

  Routine routine;
  Placing a{};
  Placing b{};
  Placing x{};
  Placing y{};
  int first = 0;  ///< The place of the first value that is wanted.
  int values = 0;
  Stopping stopping{};
  double least_rcond = -1;  ///< The caller's, if it is not negative.
  bool check_hermitian = false;
  bool reverse = false;  ///< The eigenpairs are not sorted, but come in the reverse order of the diagonal.
  bool refine = true;
  Way way = Way::by_default;

  [[nodiscard]] TEGULA_HOST_DEVICE bool by_jacobi() const { return way == Way::by_default || way == Way::lone; }

  [[nodiscard]] SmallJob second_pass() const {
    SmallJob job = *this;
    job.way = Way::by_elimination;
    return job;
  }

  [[nodiscard]] TEGULA_HOST_DEVICE int padded_blocks() const { return routine == Routine::solve ? 7 : 3; }

  /// The shapes of the working matrices.
  [[nodiscard]] TEGULA_HOST_DEVICE Shape padded(int which) const {
    if (routine == Routine::solve) return padded_for_solve(which);
    const Shape whole{a.rows, a.cols};
    const Shape square{a.cols, a.cols};
    if (routine == Routine::eigh) return which == 0 || (which == 1 && x.wanted()) ? square : Shape{0, a.cols};
    if (routine == Routine::cholesky || routine == Routine::determinant) return which == 0 ? whole : Shape{0, 0};
    if (routine == Routine::qr) return which == 0 ? whole : Shape{a.rows, which == 1 ? x.cols : 0};
    if (which == 0) return {a.rows, x.cols > a.cols ? x.cols : a.cols};
    if (which == 1) return x.wanted() || y.wanted() ? whole : Shape{0, a.cols};
    return y.wanted() ? square : Shape{0, a.cols};
  }

  [[nodiscard]] TEGULA_HOST_DEVICE Shape padded_for_solve(int which) const {
    const bool first_pass = way != Way::by_elimination;
    const Index both = Index{a.rows} + a.cols;
    switch (which) {
      case 1: return {b.rows, b.cols};
      case 2: return first_pass ? Shape{both, b.cols} : Shape{x.rows, b.cols};
      case 3: return {both, first_pass ? b.cols : 12};
      case 4: return {both, first_pass ? b.cols : 7};
      case 6: return {first_pass ? a.cols : both + (Index{2} * a.cols), a.cols};
      default: return {a.rows, a.cols};
    }
  }

  /// A routine keeps at most so many lists of entries, each with one for every column and one more.
  static constexpr int lists = 10;
  [[nodiscard]] TEGULA_HOST_DEVICE int list_length() const {
    Index most = 1;
    for (int which = 0; which < padded_blocks(); ++which) most = padded(which).cols > most ? padded(which).cols : most;
    return static_cast<int>(most) + 1;
  }

  /// The entries of working memory for one matrix. Odd strides keep a row apart in caches and banks.
  [[nodiscard]] Index room() const {
    Index entries = Index{lists} * list_length();
    for (int which = 0; which < padded_blocks(); ++which) entries += (padded(which).rows | 1) * padded(which).cols;
    return entries;
  }

  /// Roughly, for real numbers.
  [[nodiscard]] double flops() const {
    const bool iterates = routine == Routine::eigh || routine == Routine::svd;
    const bool eliminates = routine == Routine::cholesky || routine == Routine::determinant;
    return (iterates ? 50.0 : (eliminates ? 1.0 : 4.0)) * a.rows * std::min(a.rows, a.cols) * (a.cols + b.cols);
  }
};

/// The operands of a job, with a column for each matrix.
template <class E, class R>
struct Chunk {
  Block<const E> a;
  Block<const E> b;
  Block<E> x;
  Block<E> y;
  Block<R> findings;
};

}  // namespace tegula::detail
