// The routines of <tegula/qr.hpp>, other than `solve` and `rank`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/api/one_triangle.hpp"
#include "algorithms/api/qr_state.hpp"
#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/equilibration.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula {
namespace detail {
namespace {

template <Scalar T>
Qr<T> finish(Call& call, const Input<T>& input, QrFactors<T> factors, const QrSettings& settings,
             std::optional<Tiled<T>> kept = {}, bool tiny_rows = false) {
  const Region memory = memory_of(input, factors.matrix());
  Report report = call.finish(settings.name(), settings.distribution);
  return Qr<T>(std::make_shared<QrState<T>>(
      QrState<T>{memory, std::move(factors), std::move(report), std::move(kept), tiny_rows}));
}

/// Factors first and looks at the sizes afterwards, which takes one wait. If they call for anything else, A is put
/// back.
template <Scalar T>
std::optional<QrFactors<T>> factor_if_ordinary(Call& call, const Input<T>& a, const Tiled<T>& work,
                                               const QrSettings& settings) {
  Graph& graph = call.graph();
  const bool in_place = work.tiles()->borrowed() || work.tiles() == a.region.storage->tiles;
  const Tiled<T> before = in_place ? clone(graph, work) : Tiled<T>();
  const Future<Norms> columns = norms(graph, work, NormKind::largest_part, Axis::columns);
  const Future<Norms> rows = norms(graph, work, NormKind::largest_part, Axis::rows);
  QrFactors<T> factors(graph, work, {}, settings);
  const Norms sizes = columns.get();
  if (std::ranges::all_of(sizes, is_finite<double>) && safe_scaling<T>(sizes).empty() && !has_tiny_rows<T>(rows.get()))
    return factors;
  in_place ? copy(graph, before, work) : load(call, a.region, work);
  return std::nullopt;
}

/// Checks A, and returns the scaling of its columns. Those right of the reflectors are only multiplied, so they need
/// none unless they are huge. A few rows show that sooner than a size for each column.
template <Scalar T>
Exponents checked_scaling(Call& call, const Tiled<T>& a, QrMethod method) {
  if (method != QrMethod::pivoted && a.rows() > 0 && is_short_and_wide(a.shape()) && !is_small(a.shape(), sizeof(T))) {
    const Future<Norms> rows = norms(call.graph(), a, NormKind::largest_part, Axis::rows);
    Norms sizes = largest_parts(call.graph(), a.col_range(0, a.rows()), Axis::columns);
    sizes.push_back(std::ranges::max(rows.get()));
    if (std::isfinite(sizes.back()) && safe_scaling<T>(sizes).empty()) return {};
  }
  const Norms sizes = check_input(call, a, {"A"});
  return method == QrMethod::pivoted ? safe_scaling_in_order<T>(sizes) : safe_scaling<T>(sizes);
}

/// Only LAPACK's packed form can be taken over from real factors.
template <Scalar T>
QrFactors<T> qr_factors_of(Call& call, const Tiled<T>& a, const Exponents& exponents, const QrSettings& settings) {
  Graph& graph = call.graph();
  if constexpr (is_complex<T>) {
    const bool packed = settings.method == QrMethod::householder || settings.method == QrMethod::pivoted;
    if (const auto real = packed ? real_copy(call, a) : std::nullopt) {
      const QrFactors<Real<T>> factors(graph, *real, exponents, settings);
      put_component(graph, Component::real, *real, a);
      return {graph, a, as_complex(factors.householder()->tau(graph)), factors.permutation(), factors.exponents()};
    }
  }
  return {graph, a, exponents, settings};
}

/// The columns of Q, and the rows of R.
template <Scalar T>
Index inner_size(const QrState<T>& state, Vectors shape, std::string_view routine) {
  if (shape == Vectors::none)
    refuse(state.operand().region->context(), fmt::format("{}: the shape must be thin or full", routine));
  return shape == Vectors::full ? state.rows() : std::min(state.rows(), state.cols());
}

/// The caller's view itself, if Q can be applied to it as it lies.
template <Scalar T>
std::optional<Tiled<T>> aligned(Call& call, const QrState<T>& state, const Region& c) {
  Distribution like = state.distribution();
  if (const Distribution& has = c.storage->distribution; has.grid != Grid{}) {
    like.tile = has.tile;
    like.source_row = has.source_row;
    like.source_col = has.source_col;
  }
  auto tiles = call.aliased() ? std::nullopt : in_place<T>(call, c, like);
  return tiles && tiles->tiling().same_rows(state.factors.matrix().tiling()) ? tiles : std::nullopt;
}

template <Scalar T>
Matrix<T> form_r(const QrState<T>& state, Index rows, const View<T>* out) {
  Call call("Qr::r", {state.operand(), {"R", region_of(out), true}}, Digest().add(rows));
  if (out != nullptr)
    call.expect_shape("R", out->region(), {std::clamp(rows, state.factors.r().rows(), state.rows()), state.cols()});
  return produce(call, {rows, state.cols()}, out, state.distribution(),
                 [&](const Tiled<T>& r) { state.factors.form_r(call, r); });
}

template <Scalar T>
Matrix<T> form_q(const QrState<T>& state, Index cols, const View<T>* out) {
  Call call("Qr::q", {state.operand(), {"Q", region_of(out), true}}, Digest().add(cols));
  if (out != nullptr) call.expect_shape("Q", out->region(), {state.rows(), std::min(cols, state.rows())});
  const auto direct = out == nullptr ? std::nullopt : aligned(call, state, out->region());
  const Tiled<T> q = direct ? *direct : allocate_beside(call.graph(), state.factors.matrix(), cols);
  call.expect_work<T>(flops::reflection({state.rows(), state.cols()}, cols));
  state.factors.form_q(call.graph(), q);

  Matrix<T> result;
  if (out == nullptr && q.tiling().same_rows(Tiling::cyclic(q.shape(), q.distribution()))) {
    result = Matrix<T>(own(q.tiles()));
  } else if (!direct) {
    result = deliver(call, q, out, state.distribution());
  }
  call.graph().wait();
  return result;
}

template <Scalar T>
typename Qr<T>::Packed pack(const QrState<T>& state, const View<T>* out) {
  Call call("Qr::packed", {state.operand(), {"the view", region_of(out), true}});
  Graph& graph = call.graph();
  const Shape shape{state.rows(), state.cols()};
  if (out != nullptr) call.expect_shape("the view", out->region(), shape);
  const QrFactors<T> factors = state.factors.blocked(graph);
  std::vector<T> tau = factors.householder()->tau(graph);

  if (out != nullptr && !call.aliased() && factors.exponents().empty()) {  // It lies in that form already.
    deliver(call, factors.matrix(), out, {});
    graph.wait();
    return {{}, std::move(tau)};
  }

  const auto write = [&](const Tiled<T>& packed) {
    const Tiled<T> r = allocate<T>(graph, packed.row_range(0, factors.r().rows()).tiling());
    factors.form_r(call, r);
    copy(graph, factors.matrix(), packed, {.part = {Part::Kind::lower, -1}});
    add(graph, r, packed.row_range(0, r.rows()));
  };
  return {produce(call, shape, out, state.distribution(), write), std::move(tau)};
}

}  // namespace

template <Scalar T>
Qr<T> qr(const Input<T>& a, const QrOptions& options) {
  Call call("qr", {{"A", &a.region}},
            Digest().add(a.expendable, options.method, options.tile, options.grid, options.tf32, options.seed));
  const QrSettings settings =
      choose_qr_settings(call, shape_of(a.region), sizeof(T), working_distribution(a.region, options.tile), options);
  if (settings.method != QrMethod::givens) call.expect_work<T>(flops::qr(shape_of(a.region)));
  const Tiled<T> work = working_matrix(call, a, Op::none, settings);
  if (call.graph().stream() && (settings.method == QrMethod::tsqr || settings.method == QrMethod::householder)) {
    if (auto factors = factor_if_ordinary(call, a, work, settings)) {
      a.consume();
      return finish(call, a, std::move(*factors), settings);
    }
  }
  const Exponents exponents = checked_scaling(call, work, settings.method);
  // A pass over the rows, and a copy, cost a large QR too much unless it is there to find the rank.
  const bool pivoted = settings.method == QrMethod::pivoted;
  const bool small = is_small(work.shape(), sizeof(T));
  const bool tiny_rows = (pivoted || small) && has_tiny_rows<T>(largest_parts(call.graph(), work, Axis::rows));
  std::optional<Tiled<T>> kept;
  if (tiny_rows || (pivoted && small)) kept = clone(call.graph(), work);
  a.consume();
  scale(call.graph(), work, {}, exponents);
  return finish(call, a, qr_factors_of(call, work, exponents, settings), settings, kept, tiny_rows);
}

template <Scalar T>
Qr<T> qr_from_packed(const Input<T>& factors, const std::vector<T>& tau, const std::vector<Index>& permutation) {
  Call call("qr_from_packed", {{"the packed matrix", &factors.region}},
            Digest().add(factors.expendable, tau, permutation));
  const Shape shape = shape_of(factors.region);
  if (const Index k = std::min(shape.rows, shape.cols); std::ssize(tau) != k) {
    call.refuse(fmt::format("tau has {} entries, but must have {}", tau.size(), k));
  }
  if (const auto bad = std::ranges::find_if_not(tau, is_finite<T>); bad != tau.end()) {
    call.refuse(fmt::format("entry {} of tau (counting from 0) is not finite", bad - tau.begin()));
  }
  Permutation sorted = permutation;
  std::ranges::sort(sorted);
  if (!sorted.empty() && sorted != from_swaps(shape.cols))
    call.refuse(fmt::format("the permutation must have each of the {} columns once, counting from 0", shape.cols));
  const QrSettings settings =
      choose_qr_settings(call, shape, sizeof(T), working_distribution(factors.region),
                         {.method = permutation.empty() ? QrMethod::householder : QrMethod::pivoted});
  const Tiled<T> work = working_matrix(call, factors, Op::none, settings);
  check_input(call, work, {"the packed matrix"});
  factors.consume();
  return finish(call, factors, QrFactors<T>(call.graph(), work, tau, permutation), settings);
}

}  // namespace detail

template <Scalar T>
const detail::QrState<T>& Qr<T>::state() const {
  return *state_;
}

template <Scalar T>
std::vector<Index> Qr<T>::permutation() const {
  const detail::Permutation& order = state().factors.permutation();
  return order.empty() ? detail::from_swaps(cols()) : order;
}

template <Scalar T>
Index Qr<T>::rows() const {
  return state().rows();
}

template <Scalar T>
Index Qr<T>::cols() const {
  return state().cols();
}

template <Scalar T>
const Report& Qr<T>::report() const {
  return state().report;
}

template <Scalar T>
Matrix<T> Qr<T>::r(Vectors shape) const {
  return detail::form_r<T>(state(), detail::inner_size(state(), shape, "Qr::r"), nullptr);
}

template <Scalar T>
void Qr<T>::r(const View<T>& out) const {
  detail::form_r(state(), out.rows(), &out);
}

template <Scalar T>
Matrix<T> Qr<T>::q(Vectors shape) const {
  return detail::form_q<T>(state(), detail::inner_size(state(), shape, "Qr::q"), nullptr);
}

template <Scalar T>
void Qr<T>::q(const View<T>& out) const {
  detail::form_q(state(), out.cols(), &out);
}

// C op(Q) is the adjoint of op(Q)^H C^H.
template <Scalar T>
void Qr<T>::apply_q(Side side, Op op, const View<T>& c) const {
  using namespace detail;
  Call call("Qr::apply_q", {state().operand(), {"C", &c.region(), true}}, Digest().add(side, op));
  Graph& graph = call.graph();
  if (is_complex<T> && op == Op::transpose) call.refuse("a complex Q is applied as it is or as its adjoint");
  const bool left = side == Side::left;
  const Op turn = left ? Op::none : Op::adjoint;
  call.expect_shape("C", c.region(), left ? Shape{rows(), c.cols()} : Shape{c.rows(), rows()});

  call.expect_work<T>(flops::reflection({rows(), cols()}, left ? c.cols() : c.rows()));
  const auto direct = left ? aligned(call, state(), c.region()) : std::nullopt;
  const Tiled<T> work = direct ? *direct : allocate_beside(graph, state().factors.matrix(), left ? c.cols() : c.rows());
  if (!direct) load(call, c.region(), work, turn);
  const Exponents exponents = safe_scaling<T>(check_input(call, work, {"C", !left}));

  scale(graph, work, {}, exponents);
  state().factors.apply(graph, (op == Op::none) == left ? Op::none : Op::adjoint, work);
  scale(graph, work, {}, -exponents);
  if (!exponents.empty()) check_result(call, work, "the product");
  if (!direct) deliver(call, work, &c, {}, turn);
  graph.wait();
}

template <Scalar T>
typename Qr<T>::Packed Qr<T>::packed() const {
  return detail::pack<T>(state(), nullptr);
}

template <Scalar T>
std::vector<T> Qr<T>::packed(const View<T>& factors) const {
  return detail::pack(state(), &factors).tau;
}

template <Scalar T>
Matrix<T> Qr<T>::solve_r(const View<const T>& b, Op op) const {
  return detail::solve_qr_r<T>(*state_, b.region(), nullptr, op);
}

template <Scalar T>
void Qr<T>::solve_r(const View<const T>& b, const View<T>& x, Op op) const {
  detail::solve_qr_r<T>(*state_, b.region(), &x, op);
}

#define INSTANTIATE(T)                                             \
  template class Qr<T>;                                            \
  template Qr<T> detail::qr<T>(const Input<T>&, const QrOptions&); \
  template Qr<T> detail::qr_from_packed<T>(const Input<T>&, const std::vector<T>&, const std::vector<Index>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
