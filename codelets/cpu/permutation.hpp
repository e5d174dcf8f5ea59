// Moving rows and columns on a core. `codelets/cuda/permutation.hpp` has the contracts of the first three.
#pragma once

#include "codelets/modes.hpp"
#include "codelets/permutation/swap_plan.hpp"

namespace tegula::detail::cpu {

template <Scalar T>
void move_lines(Axis axis, std::span<const Index> sources, std::span<const Index> targets, ConstBlock<T> from,
                Block<T> to, const MovedParts& parts = {});

template <Scalar T>
void pick_rows(Block<const Index> plan, ConstBlock<T> a, Block<T> picked);

template <Scalar T>
void exchange_rows(Block<const Index> plan, Index first, ConstBlock<T> top, Block<T> a, Block<T> picked);

/// Row i of the stack gets what was in row `sources[i]`.
template <Scalar T>
void permute_rows(std::span<const Index> sources, List<InOut<T>> a);

}  // namespace tegula::detail::cpu
