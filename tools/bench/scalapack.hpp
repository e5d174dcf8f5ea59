// ScaLAPACK's grids and matrices. Everything here is collective.
#pragma once

#include <array>
#include <vector>

#include "array.hpp"
#include "job.hpp"

namespace bench {

/// The block size and the number of grid rows.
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

 private:
  const Ranks& ranks_;
  Index height_;
  std::array<int, 9> descriptor_{};
};

}  // namespace bench
