#include "algorithms/api/elimination_state.hpp"

#include <fmt/format.h>

#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"

namespace tegula::detail {

template <Scalar T>
EliminationState<T>::EliminationState(const Input<T>& a, Factors factors, Report of_call)
    : report(std::move(of_call)), factors_(std::move(factors)), memory_(memory_of(a, this->factors().packed())) {}

template <Scalar T>
void EliminationState<T>::expect_square(std::string_view routine) const {
  if (rows() != cols())
    throw InvalidArgument(fmt::format("{}: A is {} x {}, but must be square", routine, rows(), cols()));
}

template <Scalar T>
typename TriangularFactors<T>::Health EliminationState<T>::health(Call& call) const {
  expect_square(call.routine());
  if (examined_) return health_;
  const auto found = factors().examine(call.graph());
  if (!keeping_.test_and_set()) {
    health_ = found;
    examined_ = true;
  }
  return found;
}

template <Scalar T>
double EliminationState<T>::tolerance() const {
  return singular_tolerance(rows(), type_of<T>, precision_of(report.tf32));
}

template <Scalar T>
void EliminationState<T>::expect_sound(Call& call) const {
  factors().expect_sound(call, health(call), tolerance());
}

// A matrix that is ill-conditioned as it is scaled is still solved with, if X is likely to have two digits.
template <Scalar T>
Tiled<T> EliminationState<T>::checked(Call& call, Op op, const std::function<Tiled<T>()>& solve) const {
  const auto found = health(call);
  if (factors().zero_pivot()) expect_sound(call);
  if (rows() > 0) expect_stable(call, found.growth, rows());
  const Tiled<T> x = solve();
  const double roundoff = report.tf32 ? tolerance() : unit_roundoff<T>;
  if (!(found.rcond > tolerance()) && !(factors().likely_error(call.graph(), op, x) * roundoff < 1e-2))
    expect_sound(call);
  return x;
}

template <Scalar T>
Matrix<T> EliminationState<T>::solve(std::string_view routine, const Region& b, const View<T>* x, Op op) const {
  Call call(routine, {operand(), {"B", &b}, {"X", region_of(x), true}}, Digest().add(op));
  expect_square(routine);
  check_system(call, {rows(), cols()}, b, region_of(x));
  call.expect_work<T>(flops::product(rows(), rows(), b.cols));
  Tiled<T> c = load_right_hand_side(call, factors().packed(), b);
  const Tiled<T> solution = checked(call, op, [&] {
    factors().solve(call.graph(), op, c);
    return c;
  });
  return deliver_checked(call, solution, "the solution", x, distribution());
}

template <Scalar T>
Matrix<T> EliminationState<T>::inverse(std::string_view routine, const View<T>* out) const {
  Call call(routine, {operand(), {"the view", region_of(out), true}});
  if (out != nullptr) call.expect_shape("the view", out->region(), {rows(), cols()});
  expect_square(routine);
  call.expect_work<T>(factors().inverse_flops());
  return deliver_checked(call, checked(call, Op::none, [&] { return factors().inverse(call.graph()); }), "the inverse",
                         out, distribution());
}

template <Scalar T>
double EliminationState<T>::rcond(std::string_view routine) const {
  Call call(routine, {operand()});
  return health(call).rcond;
}

#define INSTANTIATE(T) template class EliminationState<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
