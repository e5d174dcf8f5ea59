#pragma once

#include <algorithm>
#include <memory>

#include "codelets/cpu/tridiagonal.hpp"

namespace tegula::detail {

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
};

/// One step of a merge, for the roots from `first` on.
struct SolveSecular {
  static constexpr auto name = "solve_secular";
  std::shared_ptr<const cpu::Merge> merge;
  cpu::Merge::Step step;
  Index first;

  void cpu(Out<double> results) const { merge->compute(step, first, results); }
};

}  // namespace tegula::detail
