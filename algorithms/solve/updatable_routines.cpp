// The routines of <tegula/updatable_qr.hpp>.
#include <tegula/updatable_qr.hpp>

#include <fmt/core.h>

#include "algorithms/basic/condition.hpp"
#include "algorithms/basic/finite.hpp"
#include "algorithms/basic/operands.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/solve/any_rank.hpp"

namespace tegula {
namespace detail {

template <Scalar T>
struct UpdatableQrState {
  Reduced<T> reduced;
  Index rows = 0;
  Report report;
  Region memory = own(reduced.r.tiles());

  [[nodiscard]] Index cols() const { return reduced.r.cols(); }
  [[nodiscard]] const Distribution& distribution() const { return reduced.r.distribution(); }
  [[nodiscard]] Call::Operand operand() const { return {"the factorization", &memory}; }
};

namespace {

template <Scalar T>
std::shared_ptr<const UpdatableQrState<T>> conclude(Call& call, const Reduced<T>& reduced, Index rows,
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

  const Tiled<T> rows = allocate<T>(call.graph(), shape_of(a), state.distribution());
  load(call, a, rows);
  check_input(call, rows, {"A"});
  const Tiled<T> right = b == nullptr ? Tiled<T>() : load_right_hand_side(call, rows, *b);
  return conclude(call, fold_rows(call.graph(), state.reduced, rows, right), state.rows + a.rows, "givens");
}

template <Scalar T>
Matrix<T> form_triangle(const UpdatableQrState<T>& state, const View<T>* out) {
  Call call("UpdatableQr::r", {state.operand(), {"R", region_of(out), true}});
  return produce(call, state.reduced.r.shape(), out, state.distribution(),
                 [&](const Tiled<T>& r) { copy(call.graph(), state.reduced.r, r, {.part = triangle(Uplo::upper)}); });
}

template <Scalar T>
Solution<T> solve_reduced(const UpdatableQrState<T>& state, const View<T>* out, std::optional<double> given) {
  Call call("UpdatableQr::solve", {state.operand(), {"X", region_of(out), true}}, Digest().add(given));
  Graph& graph = call.graph();
  const auto& [r, c] = state.reduced;
  if (out != nullptr) call.expect_shape("X", out->region(), c.shape());
  check_tolerance(call, given);
  const double tolerance = given.value_or(rank_tolerance({state.rows, state.cols()}, type_of<T>, Precision::full));

  const Equilibrated<T> even(graph, r);
  Rank rank{state.cols(), even.rcond(graph)};
  const bool full = rank.rcond > tolerance;
  Tiled<T> x = clone(graph, c);
  if (full) {
    const Exponents undo = scale_equations(graph, x, {});
    solve_triangular(graph, {Side::left, Uplo::upper, Op::none}, even.r, x);
    scale(graph, x, even.exponents, undo);
  } else {
    const AnyRank<T> solver(call, {r, Op::none, triangle(Uplo::upper)}, {.distribution = state.distribution()},
                            RowScaling::never, tolerance);
    x = solver.solve(c);
    rank = solver.rank();
  }
  Matrix<T> result = deliver_checked(call, x, "the solution", out, state.distribution());
  return {std::move(result), {{rank.count, rank.rcond}, call.finish(full ? "qr" : "pivoted", state.distribution())}};
}

}  // namespace

template <Scalar T>
UpdatableQr<T> updatable_qr(const Input<T>& a, const View<const T>* b) {
  Call call("updatable_qr", {{"A", &a.region}, {"B", b == nullptr ? nullptr : &b->region()}},
            Digest().add(a.expendable));
  Graph& graph = call.graph();
  const auto [m, n] = shape_of(a.region);
  if (b != nullptr) check_system(call, {m, n}, b->region(), nullptr);
  const QrPlan plan = plan_qr(call, {m, n}, sizeof(T), working_distribution(a.region), {});
  const Tiled<T> work = working_matrix(call, a, Op::none, plan);
  const Exponents exponents = taming<T>(check_input(call, work, {"A"}));
  const Tiled<T> c = b == nullptr ? allocate_beside(graph, work, 0) : load_right_hand_side(call, work, b->region());
  a.consume();

  const Distribution distribution = complete<T>(call, working_distribution(a.region), {n, n});
  const Reduced<T> reduced{allocate<T>(graph, {n, n}, distribution), allocate<T>(graph, {n, c.cols()}, distribution)};
  const Exponents undo = scale_equations(graph, c, {});
  scale(graph, work, {}, exponents);
  const QrFactors<T> factors(graph, work, exponents, plan);
  factors.form_r(call, reduced.r);
  factors.apply(graph, Op::adjoint, c);
  fill(graph, reduced.c);
  copy(graph, c.row_range(0, std::min(m, n)), reduced.c.row_range(0, std::min(m, n)));
  scale(graph, reduced.c, {}, undo);
  return UpdatableQr<T>(conclude(call, reduced, m, plan.name()));
}

}  // namespace detail

template <Scalar T>
Index UpdatableQr<T>::rows() const {
  return detail::state_of(state_).rows;
}

template <Scalar T>
Index UpdatableQr<T>::cols() const {
  return detail::state_of(state_).cols();
}

template <Scalar T>
const Report& UpdatableQr<T>::report() const {
  return detail::state_of(state_).report;
}

template <Scalar T>
void UpdatableQr<T>::add_rows(const View<const T>& a, const View<const T>& b) {
  state_ = detail::with_rows(detail::state_of(state_), a.region(), &b.region());
}

template <Scalar T>
void UpdatableQr<T>::add_rows(const View<const T>& a) {
  state_ = detail::with_rows(detail::state_of(state_), a.region(), nullptr);
}

template <Scalar T>
Matrix<T> UpdatableQr<T>::r() const {
  return detail::form_triangle<T>(detail::state_of(state_), nullptr);
}

template <Scalar T>
void UpdatableQr<T>::r(const View<T>& out) const {
  detail::form_triangle(detail::state_of(state_), &out);
}

template <Scalar T>
Solution<T> UpdatableQr<T>::solve(std::optional<double> rank_tolerance) const {
  return detail::solve_reduced<T>(detail::state_of(state_), nullptr, rank_tolerance);
}

template <Scalar T>
SolveInfo UpdatableQr<T>::solve_into(const View<T>& x, std::optional<double> rank_tolerance) const {
  return detail::solve_reduced(detail::state_of(state_), &x, rank_tolerance);
}

#define INSTANTIATE(T)           \
  template class UpdatableQr<T>; \
  template UpdatableQr<T> detail::updatable_qr<T>(const Input<T>&, const View<const T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
