// The eigenproblem of a few rows of a tridiagonal matrix, for which merges would be mostly overhead.
#pragma once

#include "codelets/cpu/merge.hpp"

namespace tegula::detail::cpu {

inline constexpr Index most_iterated = 16;

/// Of rows that are cut loose by taking the size of each cut entry off the diagonal. Writes their vectors, unless
/// `basis` is empty.
template <std::floating_point R>
Spectrum iterate(const Diagonals& t, Index begin, Index end, Block<R> basis);

}  // namespace tegula::detail::cpu
