// The routines of <tegula/updatable_qr.hpp>.
#include <tegula/updatable_qr.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/api/updatable_qr_state.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/back_substitution.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/solve/truncated.hpp"

namespace tegula {
namespace detail {

namespace {

template <Scalar T>
Norms column_norms(Graph& graph, const Tiled<T>& a) {
  return norms(graph, a, NormKind::euclidean, Axis::columns).get();
}

/// The R and the Q^H B of some rows by themselves, from a Householder QR. A lies as planned, and both are used up.
template <Scalar T>
Reduced<T> reduce(Call& call, const Tiled<T>& a, const Norms& sizes, const Tiled<T>& b, const QrSettings& settings,
                  const Distribution& distribution, FoldedRows<T>& rows) {
  Graph& graph = call.graph();
  const auto [m, n] = a.shape();
  const Reduced<T> reduced{allocate<T>(graph, {n, n}, distribution), allocate<T>(graph, {n, b.cols()}, distribution)};
  const Exponents exponents = safe_scaling<T>(sizes);
  const Exponents undo = scale_equations(graph, b, {});
  scale(graph, a, {}, exponents);
  const QrFactors<T> factors(graph, a, exponents, settings);
  factors.form_r(call, reduced.r);
  factors.apply(graph, Op::adjoint, b);
  scale(graph, b, {}, undo);
  const Index k = std::min(m, n);
  fill(graph, reduced.c);
  copy(graph, b.row_range(0, k), reduced.c.row_range(0, k));
  rows.add_residuals(column_norms(graph, b.row_range(k, m)));
  return reduced;
}

template <Scalar T>
std::shared_ptr<const UpdatableQrState<T>> conclude(Call& call, const Reduced<T>& reduced, const FoldedRows<T>& rows,
                                                    std::string method) {
  check_result(call, reduced.r, "R", triangle(Uplo::upper));
  check_result(call, reduced.c, "the norm of B");
  return std::make_shared<UpdatableQrState<T>>(
      UpdatableQrState<T>{reduced, rows, call.finish(std::move(method), reduced.r.distribution())});
}

template <Scalar T>
std::shared_ptr<const UpdatableQrState<T>> with_rows(const UpdatableQrState<T>& state, const Region& a,
                                                     const Region* b) {
  Call call("UpdatableQr::add_rows", {state.operand(), {"A", &a}, {"B", b}});
  const Index sides = state.reduced.c.cols();
  call.expect_shape("A", a, {a.rows, state.cols()});
  if (b != nullptr) call.expect_shape("B", *b, {a.rows, sides});
  if (b == nullptr && sides > 0) call.refuse(fmt::format("B is missing, but must be {} x {}", a.rows, sides));

  // Many rows are first reduced among themselves, which is faster, and spares R a rounding for each.
  Graph& graph = call.graph();
  const bool many = a.rows > 4 * std::max<Index>(a.cols, 16);
  const QrSettings settings = many ? choose_qr_settings(call, shape_of(a), sizeof(T), working_distribution(a), {})
                                   : QrSettings{.distribution = state.distribution()};
  Reduced<T> rows{allocate<T>(graph, shape_of(a), settings.distribution), {}};
  load(call, a, rows.r);
  const Norms sizes = check_input(call, rows.r, {"A"});
  rows.c = b == nullptr ? allocate_beside(graph, rows.r, 0) : load_right_hand_side(call, rows.r, *b);
  FoldedRows<T> folded = state.rows;
  folded.add(graph, rows.r, rows.c);
  if (many) rows = reduce(call, rows.r, sizes, rows.c, settings, state.distribution(), folded);
  const Reduced<T> reduced = fold_rows(graph, state.reduced, rows.r, rows.c);
  folded.rotated += rows.r.rows();
  folded.add_residuals(column_norms(graph, rows.c));
  return conclude(call, reduced, folded, "givens");
}

template <Scalar T>
Matrix<T> form_triangle(const UpdatableQrState<T>& state, const View<T>* out) {
  Call call("UpdatableQr::r", {state.operand(), {"R", region_of(out), true}});
  return produce(call, state.reduced.r.shape(), out, state.distribution(),
                 [&](const Tiled<T>& r) { copy(call.graph(), state.reduced.r, r, {.part = triangle(Uplo::upper)}); });
}

/// Rows that are alike round R the same way each time, so in the end its errors grow with their number.
template <Scalar T>
double noise_in(const UpdatableQrState<T>& state) {
  const auto rotated = static_cast<double>(state.rows.rotated);
  return std::max(rank_tolerance({state.rows.count, state.cols()}, type_of<T>, Precision::full),
                  std::max(4 * std::sqrt(rotated), rotated / 16) * unit_roundoff<T>);
}

/// Nothing if rounding errors would decide X.
template <Scalar T>
std::optional<Answer<T>> solve_with_full_rank(Graph& graph, const UpdatableQrState<T>& state,
                                              const Equilibrated<T>& even, double rcond) {
  const Tiled<T> x = clone(graph, state.reduced.c);
  const Exponents undo = scale_equations(graph, x, {});
  Norms residuals = state.rows.residuals;
  for (std::size_t j = 0; j < std::min(undo.size(), residuals.size()); ++j)
    residuals[j] = std::ldexp(residuals[j], -undo[j]);
  const Sensitivity error = back_substitute(graph, even, x, undo, state.rows.count, residuals);
  const double likely = std::max(error.scaled, has_tiny_rows<T>(state.rows.extremes) ? error.likely : 0);
  if (likely * unit_roundoff<T> > most_likely_error) return std::nullopt;
  const double noise = noise_in(state);
  return Answer<T>{x,
                   {.rank = state.cols(),
                    .rcond = rcond,
                    .error_bound = (noise * error.worst) + underflow_in<T>(largest_parts(graph, x, Axis::columns)),
                    .backward_error = noise},
                   "qr"};
}

/// Nothing if they would decide the rank.
template <Scalar T>
std::optional<Answer<T>> solve_with_less(Call& call, const UpdatableQrState<T>& state, std::optional<double> given) {
  Graph& graph = call.graph();
  const auto& [r, c] = state.reduced;
  const double noise = noise_in(state);
  const Tiled<T> whole = clone(graph, r, {.part = triangle(Uplo::upper)});
  const Problem<T> problem{
      whole, largest_parts(graph, whole, Axis::columns), c, {.rank_tolerance = given.value_or(noise)}};
  auto answer = solve_truncated(call, problem, RowScaling::never);
  const Norms& sizes = state.rows.extremes;
  const bool has_lost_rows = !sizes.empty() && sizes.front() < noise * sizes.back();
  if (!answer || (!given && has_lost_rows && answer->findings.rank < state.rows.count)) return std::nullopt;

  // The bound so far takes R for exact, and knows of no residual.
  double residual = 0;
  const Norms norms = column_norms(graph, c);
  for (std::size_t j = 0; j < state.rows.residuals.size(); ++j)
    residual = std::max(residual, quotient(state.rows.residuals[j], norms[j]));
  Findings& findings = answer->findings;
  const double more_rows = std::max(noise / rank_tolerance(r.shape(), type_of<T>, Precision::full), 1.0);
  if (findings.rank > 0) findings.error_bound *= more_rows * (2 + ((1 + residual) / findings.rcond));
  findings.backward_error = std::max(findings.backward_error, noise);
  return answer;
}

template <Scalar T>
Answer<T> solve_with_kept_rows(Call& call, const UpdatableQrState<T>& state) {
  Graph& graph = call.graph();
  const auto [a, b] = state.kept_rows(graph);
  return Solver<T>(call, {a, largest_parts(graph, a, Axis::columns), b, {SolveMethod::pivoted}}).solve();
}

template <Scalar T>
Solution<T> solve_reduced(const UpdatableQrState<T>& state, const View<T>* out, std::optional<double> given) {
  Call call("UpdatableQr::solve", {state.operand(), {"X", region_of(out), true}}, Digest().add(given));
  if (out != nullptr) call.expect_shape("X", out->region(), state.reduced.c.shape());
  check_tolerance(call, given);

  const Equilibrated<T> even(call.graph(), state.reduced.r);
  const double rcond = even.rcond(call.graph());
  const bool has_rows = !state.rows.kept.empty() && !given;
  std::optional<Answer<T>> answer;
  if (rcond > given.value_or(noise_in(state))) {
    answer = solve_with_full_rank(call.graph(), state, even, rcond);
  } else if (!has_rows) {
    answer = solve_with_less(call, state, given);
  }
  if (!answer && has_rows) answer = solve_with_kept_rows(call, state);
  if (!answer) refuse_sensitive(call);
  Matrix<T> result = deliver_checked(call, answer->x, "the solution", out, state.distribution());
  return {std::move(result), {answer->findings, call.finish(answer->method, state.distribution())}};
}

}  // namespace

template <Scalar T>
UpdatableQr<T> updatable_qr(const Input<T>& a, const View<const T>* b) {
  Call call("updatable_qr", {{"A", &a.region}, {"B", b == nullptr ? nullptr : &b->region()}},
            Digest().add(a.expendable));
  Graph& graph = call.graph();
  const auto [m, n] = shape_of(a.region);
  if (b != nullptr) check_system(call, {m, n}, b->region(), nullptr);
  const QrSettings settings = choose_qr_settings(call, {m, n}, sizeof(T), working_distribution(a.region), {});
  const Tiled<T> work = working_matrix(call, a, Op::none, settings);
  const Norms sizes = check_input(call, work, {"A"});
  const Tiled<T> c = b == nullptr ? allocate_beside(graph, work, 0) : load_right_hand_side(call, work, b->region());
  FoldedRows<T> rows;
  rows.add(graph, work, c);
  a.consume();

  const Distribution distribution = complete<T>(call, working_distribution(a.region), {n, n});
  const Reduced<T> reduced = reduce(call, work, sizes, c, settings, distribution, rows);
  return UpdatableQr<T>(conclude(call, reduced, rows, settings.name()));
}

}  // namespace detail

template <Scalar T>
Index UpdatableQr<T>::rows() const {
  return state_->rows.count;
}

template <Scalar T>
Index UpdatableQr<T>::cols() const {
  return state_->cols();
}

template <Scalar T>
const Report& UpdatableQr<T>::report() const {
  return state_->report;
}

template <Scalar T>
void UpdatableQr<T>::add_rows(const View<const T>& a, const View<const T>& b) {
  state_ = detail::with_rows(*state_, a.region(), &b.region());
}

template <Scalar T>
void UpdatableQr<T>::add_rows(const View<const T>& a) {
  state_ = detail::with_rows(*state_, a.region(), nullptr);
}

template <Scalar T>
Matrix<T> UpdatableQr<T>::r() const {
  return detail::form_triangle<T>(*state_, nullptr);
}

template <Scalar T>
void UpdatableQr<T>::r(const View<T>& out) const {
  detail::form_triangle(*state_, &out);
}

template <Scalar T>
Solution<T> UpdatableQr<T>::solve(std::optional<double> rank_tolerance) const {
  return detail::solve_reduced<T>(*state_, nullptr, rank_tolerance);
}

template <Scalar T>
SolveInfo UpdatableQr<T>::solve_into(const View<T>& x, std::optional<double> rank_tolerance) const {
  return detail::solve_reduced(*state_, &x, rank_tolerance);
}

#define INSTANTIATE(T)           \
  template class UpdatableQr<T>; \
  template UpdatableQr<T> detail::updatable_qr<T>(const Input<T>&, const View<const T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
