#include "algorithms/eigh/solvers.hpp"

#include "algorithms/eigh/band.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/two_stage/chase.hpp"
#include "algorithms/two_stage/one_stage.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
TwoStageEigh<T>::TwoStageEigh(Stages stages, const StandardProblem<T>& problem, const EighOptions& options) {
  Graph& graph = stages.graph();
  const auto& [a, exponent, places, distribution] = problem;
  const Index n = a.rows();
  const bool with_vectors = options.vectors != Vectors::none;

  stages.begin("band");
  cpu::Diagonals tridiagonal;
  if (takes_one_stage(graph, a, true)) {
    OneStage<T> reduced = reduce_in_one_stage(graph, a, true);
    q_ = std::make_unique<TwoStageBasis<T>>(std::move(reduced.left));
    stages.begin("chase");
    tridiagonal = std::move(reduced.diagonals);
  } else {
    const Band band{.hermitian = true, .order = n, .width = tuning::bandwidth<T>(stages.schedule(), n)};
    q_ = std::make_unique<TwoStageBasis<T>>(BandReflectors<T>(a.row_range(std::min(band.width, n), n)),
                                            std::make_unique<Sweeps<T>>(stages.schedule(), band, distribution));
    Windows<T> blocks = reduce_to_band(graph, a, band.width, with_vectors ? &q_->panels : nullptr);
    q_->panels.close(graph);
    stages.begin("chase");
    tridiagonal = chase_bulges(graph, band, std::move(blocks), distribution, with_vectors ? q_->sweeps.get() : nullptr);
  }
  spectrum_ = std::make_unique<TridiagonalSolver<T>>(stages, std::move(tridiagonal), -exponent, places, distribution,
                                                     options.placement, with_vectors ? 1 : 0);
}

template <Scalar T>
void TwoStageEigh<T>::form(Stages stages, const Tiled<T>& x) {
  stages.begin("tridiagonal vectors");
  std::move(*q_).transform(stages, "", spectrum_->vectors(stages.graph(), cpu::Basis::right), x);
}

template <Scalar T>
JacobiEigh<T>::JacobiEigh(Call& call, const StandardProblem<T>& problem, const EighOptions& options)
    : places_(problem.places) {
  call.stage("sweeps");
  Tiled<T> whole = clone(call.graph(), problem.a, {.part = triangle(Uplo::lower)});
  mirror(call.graph(), whole, Uplo::lower);
  rotated_ = rotate_blocks(call, Sides::two, std::exchange(whole, {}), options.vectors != Vectors::none, options.jacobi,
                           problem.exponent);
  const std::vector<T> entries = diagonal(call.graph(), std::exchange(rotated_.a, {})).get();
  order_ = sorting(entries, [](T x) { return std::real(x); });
  for (const T x : permuted(entries, order_)) values_.push_back(std::ldexp(std::real(x), -problem.exponent));
}

template <Scalar T>
void JacobiEigh<T>::form(Call& call, const Tiled<T>& x) {
  call.stage("vectors");
  permute(call.graph(), Axis::columns, order_, rotated_.v);
  copy(call.graph(), rotated_.v.col_range(places_.begin, places_.end), x);
}

#define INSTANTIATE(T)            \
  template class TwoStageEigh<T>; \
  template class JacobiEigh<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
