// `gemv` for one matrix. Each tile is multiplied where it lies, and only vectors travel.
#include <fmt/format.h>

#include "algorithms/blas/gemv_direct.hpp"
#include "algorithms/blas/gemv_options.hpp"
#include "algorithms/blas/gemv_packing.hpp"
#include "algorithms/blas/gemv_tuning.hpp"
#include "algorithms/parts/converted.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/partial_sums.hpp"
#include "codelets/blas/gemv.hpp"

namespace tegula::detail {
namespace {

/// A vector on rank 0, with these cuts if there are any.
template <Scalar T>
Tiled<T> vector_along(Graph& graph, Index length, const Ranges& cuts) {
  Tiling tiling = Tiling::cyclic({length, 1}, {{Index{1} << 20, 1}, {1, 1}});
  if (!cuts.empty()) tiling.rows.pieces.clear();
  for (const Range cut : cuts) tiling.rows.pieces.push_back({cut, 0});
  return allocate<T>(graph, std::move(tiling));
}

template <Scalar T>
Window<T> piece_of(const Tiled<T>& vector, Range range) {
  return vector(range, {0, 1});
}

/// Entries `outputs` of the product, or in order their partial sums.
template <Storable S, class T>
Window<T> sum_terms(Graph& graph, GemvSettings settings, const Tiled<S>& a, const Tiled<T>& x, Range outputs) {
  const auto tile = [&](Range terms) { return settings.across ? a(terms, outputs) : a(outputs, terms); };
  const Ranges cuts = x.row_ranges();
  PartialSums<T> unordered({outputs.size(), 1}, tile(cuts.front()).owner());
  Window<T> sums;
  for (int step = 0; const Range terms : cuts) {
    const int owner = tile(terms).owner();
    if (!settings.ordered) {
      const auto term = unordered.term(owner, step++ % tuning::gemv_chains);
      sums = term.sum;
      settings.fresh = term.fresh;
    } else {
      settings.fresh = terms.begin == 0;
      settings.phase = static_cast<int>(terms.begin % ordered_parts);
      if (settings.fresh || sums.owner() != owner) {
        const Window<T> before = std::exchange(sums, workspace<T>(ordered_parts * outputs.size(), 1, owner));
        if (!settings.fresh) copy(Queue(graph).continuation(), before, sums);
      }
    }
    graph.submit(Gemv<S>{settings}, tile(terms), piece_of(x, terms), sums);
  }
  return settings.ordered ? sums : std::move(unordered).total(Queue(graph).continuation());
}

Op to_column(const Packed& vector) { return vector.stack.entries.cols == 1 ? Op::none : Op::transpose; }

/// Refuses an operand that holds NaN or an infinity.
template <Scalar T>
void blame(Call& call, std::string_view name, const Packed& operand) {
  const Region& region = operand.stack.entries;
  const bool flipped = is_transposed(region);
  const Shape shape = shape_of(region, flipped ? Op::transpose : Op::none);
  with_storage<T>(operand, [&]<class S>() {
    const Tiled<S> tiles = open<S>(region, complete<T>(call, {}, shape).tile);
    if constexpr (Half<S>) {
      check_input(call, converted<T>(call.graph(), tiles), {name, flipped});
    } else {
      check_input(call, tiles, {name, flipped});
    }
  });
}

}  // namespace

// Looking for NaN beforehand would take as long as the product, and any shows in the result.
template <Scalar T>
void gemv(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y, const GemvOptions& options) {
  if (gemv_directly(alpha, a, x, beta, y, options)) return;
  const Region& matrix = a.stack.entries;
  Call call("gemv", {{"A", &matrix}, {"x", &x.stack.entries}, {"y", &y.stack.entries, true}},
            digest_of(options, a, x, y).add(alpha, beta), Call::Cost::one_pass);
  Graph& graph = call.graph();
  if (!is_finite(alpha) || !is_finite(beta)) call.refuse("alpha and beta must be finite");
  const Shape shape = shape_of(matrix, options.op);
  expect_vector(call, "x", shape_of(x.stack.entries), shape.cols);
  expect_vector(call, "y", shape_of(y.stack.entries), shape.rows);
  const GemvSettings settings = choose_gemv_settings(call, options, is_transposed(matrix));

  Tiled<T> result;
  with_storage<T>(a, [&]<class S>() {
    const Tiled<S> tiles = open<S>(
        matrix, tuning::gemv_tile(call.schedule(), settings, settings.across ? shape.cols : shape.rows, sizeof(S)));
    const Tiled<T> factor =
        vector_along<T>(graph, shape.cols, settings.across ? tiles.row_ranges() : tiles.col_ranges());
    result = vector_along<T>(graph, shape.rows, settings.across ? tiles.col_ranges() : tiles.row_ranges());
    load_widened(call, x, factor, to_column(x));
    if (beta != T{0}) load_widened(call, y, result, to_column(y));
    for (const Range outputs : result.row_ranges()) {
      const Window<T> sums = tiles.empty() ? zero_workspace<T>(graph, {outputs.size(), 1}, 0)
                                           : sum_terms(graph, settings, tiles, factor, outputs);
      Queue(graph).continuation().submit(FinishGemv<T>{alpha, beta}, sums, piece_of(result, outputs));
    }
  });

  const Norms largest = largest_parts(graph, result, Axis::columns);
  if (!largest.empty() && largest.front() >= overflow_threshold(y)) {
    graph.return_borrowed();
    blame<T>(call, "x", x);
    if (beta != T{0}) blame<T>(call, "y", y);
    blame<T>(call, "A", a);
    throw NumericalError("gemv: the product overflows the range of its type");
  }
  graph.end_small();
  store_rounded(call, result, y, to_column(y));
  graph.wait();
}

#define INSTANTIATE(T) template void gemv<T>(T, const Packed&, const Packed&, T, const Packed&, const GemvOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
