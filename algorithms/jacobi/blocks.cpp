#include "algorithms/jacobi/blocks.hpp"

#include <optional>

#include "algorithms/jacobi/pairs.hpp"
#include "algorithms/jacobi/stopping.hpp"
#include "algorithms/parts/all_gather.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/symmetrize.hpp"
#include "codelets/small/batch.hpp"

namespace tegula::detail {
namespace {

/// The W of some columns. Adds the status of its sweep, and whether that rotated anything, to `outcomes`.
template <Scalar T>
Window<T> pivot(Queue queue, Sides sides, const Window<T>& columns, Range pair, const Stopping& stopping,
                AllGather<Real<T>>& outcomes) {
  const auto order = static_cast<int>(pair.size());
  const Window<T> hermitian = workspace<T>(order, order, columns.owner());
  if (sides == Sides::one) {
    queue.submit(Gemm<T>{Op::adjoint, Op::none, 1, 0}, columns, columns, hermitian);
  } else {  // No rotation can take away what rounding has made skew.
    queue.submit(Symmetrize<T>{}, columns.row_range(pair.begin, order), hermitian);
  }

  const Placing square{order, order, 1, order};
  const SmallJob job{.routine = SmallJob::Routine::eigh,
                     .a = square,
                     .x = square,
                     .stopping = stopping,
                     .reverse = true,
                     .way = SmallJob::Way::lone};
  const Window<T> w = workspace<T>(order, order, columns.owner());
  const auto findings = workspace<Real<T>>(SmallJob::first_value_row, 1, columns.owner());
  queue.submit(EachMatrix<T>{job}, Windows<T>{hermitian}, Windows<T>{}, Windows<T>{w}, Windows<T>{}, findings);
  outcomes.add(findings);
  return w;
}

}  // namespace

// The default tolerance is above the rounding errors of the products, which would otherwise be rotated for ever.
template <Scalar T>
Rotated<T> rotate_blocks(Call& call, Sides sides, Tiled<T> a, bool with_v, const JacobiOptions& options, int exponent) {
  Graph& graph = call.graph();
  const Index n = a.cols();
  const Distribution distribution = a.distribution();
  if (n == 0) return {a, a};
  Pairing pairing(n, distribution.tile);
  PairedColumns<T> columns(graph, std::exchange(a, {}), pairing);
  std::optional<PairedColumns<T>> v;
  if (with_v) {
    const Tiled<T> identity = allocate<T>(graph, {n, n}, distribution);
    fill(graph, identity, T{1});
    v.emplace(graph, identity, pairing);
  }

  Stopping stopping = stopping_of<T>(options, 2 * std::sqrt(std::min<double>(n, 2 * widest_block)), exponent);
  if (sides == Sides::one) {
    using Limits = std::numeric_limits<Real<T>>;
    const double shortest = std::exchange(stopping.absolute, 0);
    stopping.vanishing = std::max<double>(shortest * shortest, Limits::min() / Limits::epsilon() / Limits::epsilon());
  }

  for (int sweeps = 0;; ++sweeps) {
    stopping.most_sweeps = sweeps < options.max_sweeps ? 1 : 0;
    AllGather<Real<T>> outcomes(graph);
    for (int round = 0; round < pairing.rounds(); ++round) {
      const Queue queue = in_turn(graph, round);
      Windows<T> ws;
      for (const Range pair : columns.pairs())
        ws.push_back(pivot(queue, sides, columns.pair(ws.size()), pair, stopping, outcomes));
      pairing.advance();
      if (sides == Sides::two) columns.rotate_rows(queue, ws);
      columns.rotate_columns(queue, ws, pairing.pairs());
      if (v) v->rotate_columns(in_turn(graph, round + 1), ws, pairing.pairs());
    }
    if (std::ranges::all_of(outcomes.result().get(), [](Real<T> x) { return x == 0; }))
      return {std::move(columns).whole(distribution), v ? std::move(*v).whole(distribution) : Tiled<T>(), sweeps};
    if (stopping.most_sweeps == 0) {
      throw NumericalError(fmt::format("{}: Jacobi's method did not converge in {} sweep{}", call.routine(), sweeps,
                                       sweeps == 1 ? "" : "s"));
    }
  }
}

#define INSTANTIATE(T) template Rotated<T> rotate_blocks<T>(Call&, Sides, Tiled<T>, bool, const JacobiOptions&, int);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
