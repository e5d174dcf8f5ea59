#include "algorithms/blas/gemv_options.hpp"

#include <fmt/format.h>

#include "algorithms/batched/chunks.hpp"

namespace tegula::detail {
namespace {

void check_launch(Call& call, const GemvLaunch& launch) {
  const auto [warps, blocks] = launch;
  if (warps != 0 && warps != 4 && warps != 8 && warps != 16)
    call.refuse(fmt::format("the launch has {} warps in a block, but must have 4, 8 or 16", warps));
  if (blocks < 0) call.refuse(fmt::format("the launch has {} blocks", blocks));
  if constexpr (built_with_cuda) {
    if (warps == 0 && blocks == 0) return;
    collective_try(call.graph().ranks(), [&] {
      for (const int id : call.context().gpu_ids()) {
        const Gpu::Limits limits = limits_of(id);
        if (warps * ordered_parts <= limits.block_threads && blocks <= limits.grid_blocks) continue;
        call.refuse(fmt::format("the launch has {} blocks of {} warps, but GPU {} takes at most {} of {}", blocks,
                                warps, id, limits.grid_blocks, limits.block_threads / ordered_parts));
      }
    });
  }
}

}  // namespace

Digest digest_of(const GemvOptions& options, const Packed& a, const Packed& x, const Packed& y) {
  Digest digest;
  for (const Packed* operand : {&a, &x, &y}) digest.add(operand->packing, digest_of(&operand->stack));
  return digest.add(options.op, options.ordered, options.launch.warps, options.launch.blocks);
}

GemvSettings choose_gemv_settings(Call& call, const GemvOptions& options, bool transposed) {
  check_launch(call, options.launch);
  return plan_of(options, transposed);
}

GemvSettings plan_of(const GemvOptions& options, bool transposed) {
  return {.across = (options.op != Op::none) != transposed,
          .conjugate = options.op == Op::adjoint,
          .fresh = true,
          .ordered = options.ordered,
          .launch = options.launch};
}

void expect_vector(const Call& call, std::string_view name, Shape shape, Index length) {
  if (shape == Shape{length, 1} || shape == Shape{1, length}) return;
  call.refuse(fmt::format("{} is {} x {}, but must be a vector of {} entries", name, shape.rows, shape.cols, length));
}

}  // namespace tegula::detail
