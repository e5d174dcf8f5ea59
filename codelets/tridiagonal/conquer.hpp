#pragma once

#include <algorithm>
#include <memory>

#include "codelets/cpu/tridiagonal.hpp"

namespace tegula::detail {

/// About what all steps of a merge spend on one root and one pole, with a division counted as five.
inline constexpr double secular_flops = 60;

/// Solves a leaf of divide and conquer. The columns of `spectrum` get its values, first row and last row.
template <std::floating_point R>
struct Conquer {
  static constexpr auto name = "conquer";
  std::shared_ptr<const cpu::Diagonals> t;
  Index begin;

  void cpu(Out<double> spectrum, List<Out<R>> bases) const {
    const std::vector<Block<R>> blocks(bases.begin(), bases.end());
    const cpu::Spectrum found = cpu::conquer<R>(*t, begin, begin + spectrum.rows, blocks);
    for (Index k = 0; const auto* entries : {&found.values, &found.first, &found.last})
      std::ranges::copy(*entries, &spectrum(0, k++));
  }
  [[nodiscard]] double flops(Shape spectrum, Shape bases) const {
    return static_cast<double>(spectrum.rows) *
           ((4.0 / 3 * bases.area()) + (secular_flops * static_cast<double>(spectrum.rows)));
  }
};

/// One step of a merge, for the roots from `first` on.
struct SolveSecular {
  static constexpr auto name = "solve_secular";
  std::shared_ptr<const cpu::Merge> merge;
  cpu::Merge::Step step;
  Index first;

  void cpu(Out<double> results) const { merge->compute(step, first, results); }
  [[nodiscard]] double flops(Shape results) const {
    return secular_flops / cpu::Merge::steps.size() * static_cast<double>(results.rows * merge->roots());
  }
};

}  // namespace tegula::detail
