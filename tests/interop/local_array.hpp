// One rank's part of a block-cyclic matrix, laid out by the test itself.
#pragma once

#include <mpi.h>

#include "tests/support/spectra.hpp"

namespace tegula::test {

inline int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

struct Place {
  Grid grid;
  int row;
  int col;
  MPI_Comm comm = MPI_COMM_WORLD;
};

/// Blocks of 3 x 3, of which the first is on the last process. A row of padding follows each column.
template <Scalar T>
class LocalArray {
 public:
  static constexpr int block = 3;

  LocalArray(const Dense& a, const Place& place)
      : rows(lines(a.rows, place.grid.rows, place.row)),
        cols(lines(a.cols, place.grid.cols, place.col)),
        entries(ld() * cols.size(), padding),
        whole_(a.rows, a.cols),
        comm_(place.comm) {
    for_each([&](Index i, Index j, T& entry) { entry = narrow<T>(a(i, j)); });
  }

  [[nodiscard]] int ld() const { return static_cast<int>(rows.size()) + 1; }

  /// Collective.
  Dense gathered() {
    Dense a = whole_;
    for_each([&](Index i, Index j, T entry) { a(i, j) = entry; });
    MPI_Allreduce(MPI_IN_PLACE, a.entries.data(), static_cast<int>(2 * a.entries.size()), MPI_DOUBLE, MPI_SUM, comm_);
    EXPECT_EQ(std::ranges::count(entries, padding), std::ssize(cols));
    return a;
  }

  std::vector<Index> rows;
  std::vector<Index> cols;
  std::vector<T> entries;

 private:
  static constexpr T padding = -77.25F;

  static std::vector<Index> lines(Index count, int places, int place) {
    std::vector<Index> own;
    for (Index k = 0; k < count; ++k) {
      if ((places - 1 + (k / block)) % places == place) own.push_back(k);
    }
    return own;
  }

  void for_each(const std::function<void(Index, Index, T&)>& visit) {
    for (std::size_t q = 0; q < cols.size(); ++q) {
      for (std::size_t p = 0; p < rows.size(); ++p) visit(rows[p], cols[q], entries[p + (q * ld())]);
    }
  }

  Dense whole_;
  MPI_Comm comm_;
};

}  // namespace tegula::test
