#include "algorithms/qr/factors.hpp"

#include <climits>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/leaves.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/tuning.hpp"
#include "algorithms/qr/pivoted.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

std::string QrSettings::name() const {
  if (method == QrMethod::tsqr) return "tsqr";
  if (method == QrMethod::givens) return "givens";
  return method == QrMethod::pivoted ? "pivoted" : "householder";
}

QrSettings choose_qr_settings(const Call& call, Shape shape, std::size_t element, const Distribution& has,
                              const QrOptions& options) {
  check({options.tile, options.grid}, call.context().ranks().size());
  Distribution wanted = overridden(has, options.tile, options.grid);
  QrMethod method = options.method;
  if (method == QrMethod::automatic) {
    const bool leaves =
        is_tall_and_skinny(shape) ||
        tuning::leaves_beat_panels(call.schedule(), call.context().ranks().size(), shape, element, wanted);
    method = leaves ? QrMethod::tsqr : QrMethod::householder;
  }
  if (method == QrMethod::tsqr && shape.area() == 0) method = QrMethod::householder;
  const bool tsqr = method == QrMethod::tsqr;
  if (tsqr && wanted.tile.cols < shape.cols && options.tile == TileSize{}) wanted.tile = {};  // It is copied anyway.
  wanted = complete(wanted, call.context(), shape, element);
  if (tsqr) {  // Tiles of whole rows, at least square, in one column of ranks.
    if (shape.cols > INT_MAX) call.refuse("TSQR takes fewer than 2^31 columns");
    wanted.tile = {std::max(wanted.tile.rows, std::min(shape.rows, shape.cols)),
                   std::max(wanted.tile.cols, shape.cols)};
    if (wanted.grid.cols > 1) wanted = {wanted.tile, {wanted.grid.rows * wanted.grid.cols, 1}, 0, 0, wanted.ranks};
  }
  return {method, wanted, precision_of(options.tf32), options.seed};
}

template <Scalar T>
Tiled<T> working_matrix(Call& call, const Input<T>& a, Op op, const QrSettings& settings) {
  Tiled<T> work = working_matrix(call, a, settings.distribution, op);
  // A view at an offset may start with too small a piece of a tile for TSQR.
  if (settings.method != QrMethod::tsqr || diagonal_ranges(work).size() + work.col_ranges().size() == 2) return work;
  return working_matrix<T>(call, View<const T>(a.region), settings.distribution, op);
}

template <Scalar T>
QrFactors<T>::QrFactors(Graph& graph, const Tiled<T>& a, Exponents exponents, const QrSettings& settings)
    : a_(a), r_(top_of(a)), exponents_(std::move(exponents)) {
  if (settings.method == QrMethod::tsqr) {
    const Window<T> root = q_.template emplace<Tsqr<T>>(graph, leaves_of(graph, a, a.cols())).r();
    if (graph.ranks().size() == 1 && root.tile == a.whole().tile) return;  // A lone leaf has R in its top rows.
    r_ = allocate<T>(graph, r_.tiling());
    copy(graph, root, r_({0, root.rows}, {0, root.cols}), {.part = {Part::Kind::upper}});
  } else if (settings.method == QrMethod::givens) {
    q_.template emplace<Givens<T>>(graph, a);
  } else if (settings.method == QrMethod::pivoted) {
    permutation_ = factor_pivoted(graph, a, q_.template emplace<Householder<T>>(a, settings.precision), settings.seed,
                                  settings.stages);
    exponents_ = permuted(exponents_, permutation_);
  } else {
    q_.template emplace<Householder<T>>(a, settings.precision).factor(graph);
  }
}

template <Scalar T>
QrFactors<T>::QrFactors(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau, Permutation permutation,
                        Exponents exponents)
    : a_(packed),
      r_(top_of(packed)),
      exponents_(std::move(exponents)),
      permutation_(std::move(permutation)),
      q_(std::in_place_type<Householder<T>>, graph, packed, tau) {}

template <Scalar T>
bool QrFactors<T>::is_one_leaf(const Graph& graph) const {
  return std::holds_alternative<Tsqr<T>>(q_) && a_.row_ranges().size() <= 1 &&
         a_.rows() <= tuning::leaf_rows(graph.schedule(), a_.shape(), sizeof(T));
}

template <Scalar T>
QrFactors<T> QrFactors<T>::blocked(Graph& graph) const {
  if (householder() != nullptr) return *this;
  if (is_one_leaf(graph)) return {graph, a_, std::get<Tsqr<T>>(q_).tau_of_only_leaf(graph), {}, exponents_};
  const Tiled<T> a = allocate_beside(graph, a_, a_.cols());
  fill(graph, a);
  copy(graph, r_, a.row_range(0, r_.rows()), {.part = {Part::Kind::upper}});
  apply(graph, Op::none, a);
  return {graph, a, exponents_, QrSettings{}};
}

template <Scalar T>
void QrFactors<T>::form_r(Call& call, const Tiled<T>& to) const {
  const Tiled<T> top = to.row_range(0, r_.rows());
  copy(call.graph(), r_, top, {.part = {Part::Kind::upper}});
  fill(call.graph(), to.row_range(top.rows(), to.rows()));
  if (exponents_.empty()) return;
  scale(call.graph(), top, {}, -exponents_);
  check_result(call, top, "R");
}

template <Scalar T>
void QrFactors<T>::apply(Graph& graph, Op op, const Tiled<T>& c) const {
  if (const auto* blocked = householder()) return blocked->apply(graph, op, c);
  if (const auto* rotations = std::get_if<Givens<T>>(&q_)) return rotations->apply(graph, op, c);
  for (const Range j : c.col_ranges())
    std::get<Tsqr<T>>(q_).apply(graph, op, leaves_of(graph, below(c, 0, j), a_.cols()));
}

template <Scalar T>
void QrFactors<T>::form_q(Graph& graph, const Tiled<T>& c) const {
  fill(graph, c, T{1});
  if (const auto* blocked = householder()) return blocked->apply_to_identity(graph, c);
  if (r_.rows() > tuning::most_unblocked_q && is_one_leaf(graph))
    return blocked(graph).householder()->apply_to_identity(graph, c);
  apply(graph, Op::none, c);
}

#define INSTANTIATE(T)                                                                \
  template Tiled<T> working_matrix<T>(Call&, const Input<T>&, Op, const QrSettings&); \
  template class QrFactors<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
