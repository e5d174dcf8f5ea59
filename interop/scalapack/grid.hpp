// A BLACS grid, and the context that goes with it.
#pragma once

#include <string_view>

#include <tegula/mpi.hpp>

#include "interop/scalapack/request.h"

namespace tegula::scalapack {

/// How a grid deals out the rows, or the columns, of a matrix.
struct Dealing {
  Index block;
  int source;
  int places;
  int place;  ///< This process's.
  Index first_block = block;

  /// How many of the first `count` lines lie here, which is also the local index of the next.
  [[nodiscard]] Index local(Index count) const;

  /// Calls `visit(local index, index)` for each of the lines [begin, end) that lies here. All blocks must be alike.
  template <class Visitor>
  void for_each(Index begin, Index end, const Visitor& visit) const {
    for (Index k = begin, at = local(begin); k < end; ++k) {
      if ((source + (k / block)) % places == place) visit(at++, k);
    }
  }
};

class BlacsGrid {
 public:
  BlacsGrid(const Scalapack& scalapack, int context_handle);

  [[nodiscard]] bool has_this_process() const { return row >= 0 && row < rows; }
  [[nodiscard]] bool is_first_process() const { return row == 0 && col == 0; }

  /// Collective.
  [[nodiscard]] int least(int value) const;

  /// Collective. Its ranks go through the grid row by row. It is made once, and ends with the grid. Then, if
  /// `verbose`, the first process says what it runs on.
  [[nodiscard]] Context context(bool verbose) const;

  /// Through ScaLAPACK's error handler, which the program may have replaced.
  void report_argument(std::string_view routine, int position) const;

  int handle;
  int rows = -1;
  int cols = -1;
  int row = -1;
  int col = -1;

 private:
  [[nodiscard]] MPI_Comm communicator() const;

  Scalapack scalapack_;
};

}  // namespace tegula::scalapack
