// The reflectors of a group of g sweeps at one step form a block I - V T V^H, where V is a parallelogram in g + b rows.
//
// Of two reflectors that share a row, that of the later sweep is at no later step. So the block of group k at step j
// needs to wait only for that group's earlier steps, and for later groups up to step j. The blocks with the same j - k
// form a wavefront. Each starts where the one above ends, so a wavefront is two batches of GEMM:
//   W = V^H C;  C -= (V T) W.
#include "codelets/cuda/blas.hpp"
#include "codelets/cuda/launch.cuh"
#include "codelets/cuda/reflector.cuh"
#include "codelets/cuda/sweeps.hpp"
#include "codelets/cuda/tuning.hpp"
#include "codelets/cuda/warp.cuh"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

struct SweepGroups {
  int bandwidth;
  int width;  ///< The sweeps of a group. The last is filled up with identities.

  [[nodiscard]] TEGULA_HOST_DEVICE int height() const { return width + bandwidth; }

  /// The first row of a group's block in the wavefront where group 0 is at step `wave`.
  [[nodiscard]] TEGULA_HOST_DEVICE Index top(Index wave, Index group) const {
    return (wave * bandwidth) + (group * height());
  }

  [[nodiscard]] std::size_t shared_entries() const {
    return static_cast<std::size_t>(width) * (bandwidth + (width | 1));
  }
};

/// Thread block (k, w) makes V and V T for group k in wavefront `first_wave + w`, for a C of so many rows. The results
/// lie side by side in the order of the grid.
template <class E>
__global__ void __launch_bounds__(tuning::block_threads)
    expand_sweeps(SweepGroups groups, Index first_wave, Index rows, Block<const E> reflectors, Block<E> v,
                  Block<E> vt) {
  const int b = groups.bandwidth;
  const int g = groups.width;
  const Index wave = first_wave + blockIdx.y;
  const Index step = wave + blockIdx.x;
  const Index top = groups.top(wave, blockIdx.x);
  if (step < 0 || top >= rows) return;

  const auto for_each = [g](int count, auto visit) {
    for (int k = static_cast<int>(threadIdx.y); k < g; k += static_cast<int>(blockDim.y)) {
      for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) visit(i, k);
    }
  };
  // V(i, k), for k <= i < k + b. The stride along a row is odd, which spreads it over the banks.
  const auto packed = [b](int i, int k) -> E& { return shared_memory<E>()[i + (k * (b - 1))]; };
  const TriangularFactor<E> t{shared_memory<E>() + (b * g), g | 1};

  for_each(b, [&](int i, int k) {
    const Index row = (((Index{blockIdx.x} * g) + k) * b) + i;
    const E entry = row < reflectors.rows && step < reflectors.cols && top + k < rows ? reflectors(row, step) : E{};
    if (i == 0) t.tau(k) = entry;
    packed(k + i, k) = i == 0 ? from_real<E>(1) : entry;
  });
  __syncthreads();
  for_each(g, [&](int j, int k) {
    if (j >= k) return;
    E sum{};
    for (int i = k; i < j + b; ++i) sum = sum + (conj(packed(i, j)) * packed(i, k));
    t.product(j, k) = sum;
  });
  __syncthreads();
  const auto thread = static_cast<int>(threadIdx.x + (threadIdx.y * blockDim.x));
  for (int k = thread + 1; k < g; ++k) t.extend(thread, k);
  __syncthreads();
  const Index left = ((Index{blockIdx.y} * gridDim.x) + blockIdx.x) * g;
  for_each(groups.height(), [&](int i, int k) {
    E sum{};
    // All lanes start at column 0. Each at its own first column, they would all read one bank.
    for (int j = 0; j <= k && j <= i; ++j) {
      if (i < j + b) sum = sum + (packed(i, j) * t.entry(j, k));
    }
    v(i, left + k) = i >= k && i < k + b ? packed(i, k) : E{};
    vt(i, left + k) = sum;
  });
}

/// Applies sweeps that are few enough for one wavefront to span them all.
template <Scalar T>
struct SweepPass {
  Gpu& gpu;
  SweepGroups groups;
  Block<T> v;
  Block<T> vt;
  Block<T> projections;

  /// Applies `count` blocks from `slot` on, the first of them to `c`.
  void apply_blocks(Index slot, Index count, Block<T> c) const {
    const Index g = groups.width;
    const Block<T> w = projections.col_range(0, c.cols);
    gemm_batch(gpu, {count, g * v.ld, groups.height(), g * c.cols}, Op::adjoint, T{1}, v.block(0, slot * g, c.rows, g),
               c, T{0}, w);
    gemm_batch(gpu, {count, g * vt.ld, g * c.cols, groups.height()}, Op::none, T{-1}, vt.block(0, slot * g, c.rows, g),
               w, T{1}, c);
  }

  /// Leaves out the groups that have not begun, and cuts off what lies below C.
  void apply_wavefront(Index wave, Index first_slot, Index count, Block<T> c) const {
    const Index first = std::max<Index>(-wave, 0);
    const Index top = groups.top(wave, first);
    const Index rows = std::min(c.rows - top, (count - first) * groups.height());
    const Index whole = rows / groups.height();
    const Index rest = rows % groups.height();
    if (whole > 0) apply_blocks(first_slot + first, whole, c.row_range(top, groups.height()));
    if (rest > 0) apply_blocks(first_slot + first + whole, 1, c.row_range(top + rows - rest, rest));
  }

  void apply(ConstBlock<T> reflectors, Block<T> c) const {
    const Index count = ceil_div(reflectors.rows / groups.bandwidth, groups.width);
    const Index waves_at_once = v.cols / groups.width / count;
    const Index steps = ceil_div(c.rows, groups.bandwidth);
    const dim3 threads{warp_size, threads_for(groups.width, tuning::block_threads / warp_size)};
    for (Index first = 1 - count; first < steps; first += waves_at_once) {
      const Index waves = std::min(waves_at_once, steps - first);
      launch(gpu,
             {.blocks = {static_cast<unsigned>(count), static_cast<unsigned>(waves)},
              .threads = threads,
              .shared_bytes = sizeof(T) * groups.shared_entries()},
             expand_sweeps<Element<T>>, groups, first, c.rows, for_kernel(reflectors), for_kernel(v), for_kernel(vt));
      for (Index w = 0; w < waves; ++w) apply_wavefront(first + w, w * count, count, c);
    }
  }
};

}  // namespace

template <Scalar T>
void apply_sweeps(Gpu& gpu, Index bandwidth, ConstBlock<T> reflectors, Block<T> c) {
  const Index sweeps = std::min(reflectors.rows / bandwidth, c.rows);
  if (sweeps == 0 || c.cols == 0) return;
  SweepGroups groups{static_cast<int>(bandwidth), static_cast<int>(std::min(sweeps, tuning::grouped_sweeps<T>))};
  while (groups.width > 1 && sizeof(T) * groups.shared_entries() > gpu.limits().shared_memory) groups.width /= 2;
  const Index g = groups.width;

  // The groups are shared evenly among as few passes as the cache and the scratch allow.
  const Index most_blocks = gpu.limits().multiprocessors * tuning::expanded_blocks;
  const Index cached =
      gpu.limits().multiprocessors * tuning::swept_bytes / (groups.height() * c.cols * Index{sizeof(T)});
  const Index passes = ceil_div(sweeps, g * std::clamp<Index>(cached, 1, most_blocks));
  const Index per_pass = ceil_div(sweeps, g * passes);

  const Index blocks = std::min(most_blocks, per_pass * (ceil_div(c.rows, bandwidth) + per_pass - 1));
  const Shape expanded{groups.height(), blocks * g};
  const auto [v, vt, projections] = scratch_blocks<T>(gpu, expanded, expanded, Shape{g, per_pass * c.cols});
  const SweepPass<T> pass{gpu, groups, v, vt, projections};
  for (Index k = passes - 1; k >= 0; --k) {
    const Index first = k * per_pass * g;
    const Index count = std::min(per_pass * g, sweeps - first);
    pass.apply(reflectors.row_range(first * bandwidth, count * bandwidth), c.row_range(first, c.rows - first));
  }
}

#define INSTANTIATE(T) template void apply_sweeps<T>(Gpu&, Index, ConstBlock<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
