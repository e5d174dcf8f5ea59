#include "algorithms/svd/decomposition.hpp"

#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/svd/band.hpp"
#include "algorithms/two_stage/chase.hpp"
#include "algorithms/two_stage/one_stage.hpp"
#include "algorithms/two_stage/tuning.hpp"

namespace tegula::detail {
namespace {

/// Makes the columns from `first` on those of the identity.
template <Scalar T>
void complete_with_identity(Graph& graph, const Tiled<T>& c, Index first) {
  if (first >= c.cols()) return;
  fill(graph, c.block({0, first}, {first, c.cols()}));
  fill(graph, c.block({first, c.rows()}, {first, c.cols()}), T{1});
}

}  // namespace

SvdSettings choose_svd_settings(const Call& call, const Region& a, std::size_t element, TileSize tile, Grid grid,
                                bool jacobi) {
  return choose_svd_settings(call, shape_of(a), working_distribution(a, tile), element, tile, grid, jacobi);
}

SvdSettings choose_svd_settings(const Call& call, Shape a, Distribution has, std::size_t element, TileSize tile,
                                Grid grid, bool jacobi) {
  const Op op = a.rows < a.cols ? Op::adjoint : Op::none;
  const Shape shape = op == Op::none ? a : Shape{a.cols, a.rows};
  if (op != Op::none) has = transposed(has);
  if (op != Op::none && has.tile.cols > has.tile.rows) has.tile = {};  // Tiles that suited A do not suit its adjoint.
  const bool qr_first = !jacobi && tuning::qr_comes_first(shape);
  const QrMethod method = jacobi ? QrMethod::pivoted : (qr_first ? QrMethod::automatic : QrMethod::householder);
  SvdSettings settings{op, overridden(has, tile, grid),
                       choose_qr_settings(call, shape, element, has, {method, tile, grid}), std::nullopt};
  if (qr_first) {
    const Distribution wanted = settings.wanted.tile.cols < shape.cols ? settings.wanted : overridden({}, tile, grid);
    settings.triangle = complete(wanted, call.context(), {shape.cols, shape.cols}, element);
  }
  return settings;
}

template <Scalar T>
Decomposition<T>::Decomposition(Stages stages, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings,
                                const SvdRequest& request)
    : stages_(stages), op_(settings.op), exponent_(scale_into_range(stages.graph(), w, sizes)), reduced_(w) {
  Graph& graph = stages.graph();
  const Index n = w.cols();
  if (settings.triangle) {
    stages.begin("qr");
    reduced_ = allocate<T>(graph, {n, n}, *settings.triangle);
    qr_.emplace(graph, w, Exponents{}, settings.layout).form_r(stages.call(), reduced_);
  }

  stages.begin("band");
  const Distribution distribution = settings.triangle.value_or(settings.layout.distribution);
  cpu::Diagonals bidiagonal =
      takes_one_stage(graph, reduced_, false) ? reduce_at_once(request) : reduce_in_two_stages(request, distribution);
  spectrum_ = std::make_unique<TridiagonalSolver<T>>(
      stages, std::move(bidiagonal), request.scaled_values ? 0 : -exponent_, Range{0, request.count}, distribution,
      request.placement, request.left ? 2 : (request.right ? 1 : 0));
  check_values<T>(stages.call(), values());
}

template <Scalar T>
cpu::Diagonals Decomposition<T>::reduce_at_once(const SvdRequest& request) {
  OneStage<T> reduced = reduce_in_one_stage(stages_.graph(), reduced_, false);
  auto& [v, u] = bases_;
  if (request.left) u = std::make_unique<TwoStageBasis<T>>(std::move(reduced.left));
  if (request.right) v = std::make_unique<TwoStageBasis<T>>(std::move(reduced.right));
  stages_.begin("chase");
  return std::move(reduced.diagonals);
}

// The chase takes B^H to L T R^H, so its reflectors from the left belong to V, and those from the right to U.
template <Scalar T>
cpu::Diagonals Decomposition<T>::reduce_in_two_stages(const SvdRequest& request, const Distribution& distribution) {
  Graph& graph = stages_.graph();
  const Index n = reduced_.cols();
  const Band band{.hermitian = false, .order = n, .width = tuning::bandwidth<T>(stages_.schedule(), n)};
  const auto basis = [&](const Tiled<T>& packed) {
    return std::make_unique<TwoStageBasis<T>>(BandReflectors<T>(packed),
                                              std::make_unique<Sweeps<T>>(stages_.schedule(), band, distribution));
  };
  auto& [v, u] = bases_;
  if (request.left) u = basis(reduced_);
  if (request.right) v = basis(allocate<T>(graph, reduced_.row_range(std::min(band.width, n), n).tiling(), 0.5));
  Windows<T> blocks =
      reduce_to_upper_band(graph, reduced_, band.width, u ? &u->panels : nullptr, v ? &v->panels : nullptr);
  for (const auto& side : bases_) {
    if (side) side->panels.close(graph);
  }

  stages_.begin("chase");
  return chase_bulges(graph, band, std::move(blocks), distribution, v ? v->sweeps.get() : nullptr,
                      u ? u->sweeps.get() : nullptr);
}

template <Scalar T>
Tiled<T> Decomposition<T>::rows_of(cpu::Basis basis) const {
  if (basis == cpu::Basis::right) return reduced_.row_range(0, reduced_.cols());
  return qr_ ? qr_->matrix() : reduced_;
}

template <Scalar T>
void Decomposition<T>::form(cpu::Basis basis, const Tiled<T>& c) {
  Graph& graph = stages_.graph();
  const bool left = basis == cpu::Basis::left;
  const std::string factor = left == (op_ == Op::none) ? "U: " : "V: ";
  const Index n = reduced_.cols();
  const Index count = std::ssize(values());
  const bool through_qr = left && qr_;

  stages_.begin(factor + "bidiagonal vectors");
  const Tiled<T> inner = through_qr ? allocate_beside(graph, reduced_, count) : c;
  complete_with_identity(graph, c, n);
  const auto reflectors = std::move(bases_.at(static_cast<std::size_t>(basis)));
  std::move(*reflectors).transform(stages_, factor, spectrum_->vectors(graph, basis), inner);
  if (!through_qr) return;

  stages_.begin(factor + "back through the qr");
  copy(graph, inner, c.block({0, n}, {0, count}));
  fill(graph, c.block({n, c.rows()}, {0, count}));
  qr_->apply(graph, Op::none, c);
}

#define INSTANTIATE(T) template class Decomposition<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
