// Moving rows and columns on a device. Empty blocks are valid.
#pragma once

#include "codelets/modes.hpp"
#include "codelets/permutation/swap_plan.hpp"
#include "runtime/device/gpu.hpp"

namespace tegula::detail::cuda {

/// Completes a plan of w rows, of which the sources, or the swaps, are given. The sources are all different, and swap r
/// is at least r; if not, the plan is unspecified. It takes one thread block, w^2 comparisons and no other memory.
void complete_plan(Gpu& gpu, PlanColumn known, const Index* given, Block<Index> plan);

/// Entry r of `picked` becomes entry `choice(r, 0) - first` of `list`. Where there is none, it is left alone.
void pick_names(Gpu& gpu, Block<const Index> choice, Index first, Block<const Index> list, Block<Index> picked);

/// Line `targets[k]` of `to` becomes line `sources[k]` of `from`, for each k; the targets are all different. The spans
/// are host memory that stays valid until the stream has done the work. It uses the scratch arena.
template <Scalar T>
void move_lines(Gpu& gpu, Axis axis, std::span<const Index> sources, std::span<const Index> targets, ConstBlock<T> from,
                Block<T> to, const MovedParts& parts = {});

/// Row r of `picked` becomes row `plan(r, plan_source)` of `a`.
template <Scalar T>
void pick_rows(Gpu& gpu, Block<const Index> plan, ConstBlock<T> a, Block<T> picked);

/// The part of a plan that concerns a block `a`, which holds the panel's rows from `first` on. For each r whose source
/// is among those, row r of `picked` becomes that row; and the displaced row of `top`, if any, then takes its place in
/// `a`. Other rows of `picked` are left alone. The sources are all different. `top` may overlap `a`, but only in rows
/// that are not replaced. After a failure on another rank the plan may hold anything, and even then nothing outside the
/// blocks is touched.
template <Scalar T>
void exchange_rows(Gpu& gpu, Block<const Index> plan, Index first, ConstBlock<T> top, Block<T> a, Block<T> picked);

}  // namespace tegula::detail::cuda
