// ScaLAPACK's grids, matrices and trials. Everything here is collective.
#pragma once

#include <array>
#include <vector>

#include "array.hpp"
#include "trials.hpp"

namespace bench {

/// The number of grid rows, and the block size.
std::vector<Knob> scalapack_knobs(const Problem& problem);

/// A BLACS grid of all ranks, with square blocks.
class BlacsGrid {
 public:
  /// `tuning` has values for `scalapack_knobs`.
  BlacsGrid(const Platform& platform, const Tuning& tuning);
  BlacsGrid(const BlacsGrid&) = delete;
  BlacsGrid& operator=(const BlacsGrid&) = delete;
  ~BlacsGrid();

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }
  [[nodiscard]] const tg::Distribution& distribution() const { return distribution_; }
  [[nodiscard]] int handle() const { return handle_; }

 private:
  const Ranks& ranks_;
  tg::Distribution distribution_;
  Routine exit_;
  int handle_ = 0;
};

/// A local array with its descriptor.
class ScalapackArray : public HostArray {
 public:
  ScalapackArray(const BlacsGrid& grid, Type type, Shape shape);

  [[nodiscard]] const int* descriptor() const { return descriptor_.data(); }

  /// For an array of one column: sets it from, or turns it into, a vector that every rank holds.
  void scatter(const Vector& column);
  [[nodiscard]] Vector gather();

  /// The indices that a routine left beside the local rows or columns, for all of them and counted from zero.
  [[nodiscard]] std::vector<Index> gather_by_rows(const std::vector<int>& local) const;
  [[nodiscard]] std::vector<Index> gather_by_cols(const std::vector<int>& local) const;

 private:
  const Ranks& ranks_;
  std::array<int, 9> descriptor_{};
};

/// A tuning that has a third value is for Tegula's drop-in.
class ScalapackTrial : public ProblemTrial {
 public:
  ScalapackTrial(const Problem& source, const Tuning& tuning)
      : ProblemTrial(source), grid(source.platform, tuning), by_drop_in_(tuning.size() > 2) {}

  void load() override { a.fill(problem.a); }

 protected:
  [[nodiscard]] Routine routine(std::string_view pattern) const {
    const std::optional<Library>& drop_in = problem.platform.drop_in;
    if (by_drop_in_ && drop_in && drop_in->has(pattern, type)) return drop_in->routine(pattern, type);
    return problem.platform.linked.routine(pattern, type);
  }

  /// For a result that is meant to be replicated, but may not reach a rank that holds nothing.
  [[nodiscard]] Vector of_first_rank(const Buffer& values) const {
    return grid.ranks().sum(grid.ranks().rank() == 0 ? values.values() : Vector(values.size()));
  }

  /// Room for the pivots of an LU factorization, which needs a block more than there are rows.
  [[nodiscard]] std::vector<int> row_pivots() const { return std::vector<int>(a.ld() + grid.distribution().tile.rows); }

  BlacsGrid grid;
  ScalapackArray a{grid, type, problem.shape};

 private:
  bool by_drop_in_;
};

template <std::derived_from<ScalapackTrial> Peer, class... Args>
Contender scalapack_contender(const Problem& problem, const char* routine, const Args&... args) {
  return {"ScaLAPACK", routine, maker<Peer>(problem, args...), scalapack_knobs(problem)};
}

/// Adds ScaLAPACK's routine, and the drop-in's on blocks of 32.
void add_with_drop_in(std::vector<Contender>& all, const Problem& problem, const Contender& scalapack);

}  // namespace bench
