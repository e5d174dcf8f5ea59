// `gemv` for a batch.
#include <cmath>

#include "algorithms/batched/chunks.hpp"
#include "algorithms/blas/gemv_options.hpp"
#include "algorithms/blas/gemv_packing.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "codelets/blas/gemv.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Tiled<T> widened_chunks(Call& call, const Chunks& chunks, const Packed& a) {
  const Region& region = a.stack.entries;
  if (const auto direct = a.packing == Packing::none ? chunks.as_it_lies<T>(region) : std::nullopt) return *direct;
  const Tiled<T> copied = chunks.allocate<T>(region.rows);
  load_widened(call, a, copied);
  return copied;
}

template <Storable S, class T>
void multiply_chunks(Graph& graph, const GemvSettings& settings, const Tiled<S>& a, const Tiled<T>& x,
                     const FinishGemv<T>& finish, const Tiled<T>& y) {
  if (y.empty()) return;
  for (const Range j : Chunks::cuts(y, a, x)) {
    const Window<T> to = chunk_of(y, j);
    const Shape shape{(settings.ordered ? ordered_parts : 1) * to.rows, to.cols};
    const Window<T> sums =
        a.empty() ? zero_workspace<T>(graph, shape, to.owner()) : workspace<T>(shape.rows, shape.cols, to.owner());
    const BlockColumn<S> matrices(graph, {a}, j);
    if (!a.empty()) graph.submit(Gemv<S>{settings}, matrices({0, a.rows()}), chunk_of(x, j), sums);
    Queue(graph).continuation().submit(finish, sums, to);
  }
}

/// Gives this status to each matrix with an entry of at least that size. Returns whether there is one.
template <Scalar T>
bool mark(Graph& graph, const Tiled<T>& a, double size, Status status, std::vector<Status>& statuses) {
  bool any = false;
  for (auto own = statuses.begin(); const double largest : largest_parts(graph, a, Axis::columns)) {
    if (largest >= size) *own = status;
    any = any || largest >= size;
    ++own;
  }
  return any;
}

}  // namespace

template <Scalar T>
BatchInfo batched_gemv(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y, const GemvOptions& options) {
  const Stack& matrices = a.stack;
  Call call("gemv", {{"A", &matrices.entries}, {"x", &x.stack.entries}, {"y", &y.stack.entries, true}},
            digest_of(options, a, x, y).add(alpha, beta));
  Graph& graph = call.graph();
  if (!is_finite(alpha) || !is_finite(beta)) call.refuse("alpha and beta must be finite");
  const Shape shape{matrices.rows, matrices.cols};
  const Shape flipped{shape.cols, shape.rows};
  const auto [outputs, terms] = options.op == Op::none ? shape : flipped;
  for (const auto& [name, stack, length] : {std::tuple("x", &x.stack, terms), std::tuple("y", &y.stack, outputs)}) {
    expect_vector(call, name, {stack->rows, stack->cols}, length);
    expect_stack(call, name, *stack, matrices.count(), {stack->rows, stack->cols});
  }
  GemvSettings settings = choose_gemv_settings(call, options, matrices.layout == Layout::row_major);
  settings.each = matrices.layout == Layout::row_major ? flipped : shape;

  const Chunks chunks(call, matrices, sizeof(T));
  const Tiled<T> factor = widened_chunks<T>(call, chunks, x);
  const Tiled<T> result = chunks.allocate<T>(outputs);
  if (beta != T{0}) load_widened(call, y, result);
  with_storage<T>(a, [&]<class S>() {
    if (const auto direct = chunks.as_it_lies<S>(matrices.entries))
      return multiply_chunks(graph, settings, *direct, factor, {alpha, beta}, result);
    multiply_chunks(graph, settings, widened_chunks<T>(call, chunks, a), factor, {alpha, beta}, result);
  });

  const auto count = static_cast<std::size_t>(matrices.count());
  std::vector<Status> statuses(count, Status::ok);
  if (mark(graph, result, overflow_threshold(y), Status::overflow, statuses)) {
    for (const Packed* input : {&a, &x, &y}) {
      if (input != &y || beta != T{0})
        mark(graph, widened_chunks<T>(call, chunks, *input), HUGE_VAL, Status::not_finite, statuses);
    }
  }
  store_rounded(call, result, y);
  return {std::move(statuses), std::vector<int>(count),
          call.finish(options.ordered ? "ordered" : "unordered", chunks.distribution(matrices.entries.rows))};
}

#define INSTANTIATE(T) \
  template BatchInfo batched_gemv<T>(T, const Packed&, const Packed&, T, const Packed&, const GemvOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
