#include "algorithms/solve/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/parts/generators.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

bool is_single(Type type) { return type == Type::f32 || type == Type::c64; }
double epsilon(Type type) { return is_single(type) ? 0x1p-23 : 0x1p-52; }

/// TF32 rounds products, but not their sums. In double precision only an attempt that was given up can have used it.
double noise_of(Type type, Precision updates) {
  return updates == Precision::tf32 && is_single(type) ? 4 * 0x1p-10 : 0;
}

}  // namespace

template <Scalar T>
NormEstimate::NormEstimate(Graph& graph, const Tiled<T>& rows,
                           const std::type_identity_t<std::function<Tiled<T>(Op, const Tiled<T>&)>>& step) {
  Tiled<T> x = allocate_beside(graph, rows, 1);
  generate(graph, x, uniform<T>(scramble(1)));
  norms_.reserve(4);
  norms_.push_back(norms(graph, x, NormKind::euclidean, Axis::columns));
  for (const Op op : {Op::adjoint, Op::none, Op::adjoint}) {
    x = step(op, x);
    norms_.push_back(norms(graph, x, NormKind::euclidean, Axis::columns));
  }
}

double NormEstimate::get() const {
  double before = norms_.front().get()[0];
  double best = 0;
  for (auto norm = norms_.begin() + 1; norm != norms_.end(); ++norm) {
    const double now = norm->get()[0];
    if (std::isinf(now)) return best < 1e4 ? now : best;  // Only steady growth is believed.
    best = std::max(best, now / before);
    before = now;
  }
  return best;
}

double reciprocal_condition(double norm, double norm_of_inverse) {
  return std::isinf(norm_of_inverse) || norm == 0 ? 0 : std::min(1.0, 1 / (norm * norm_of_inverse));
}

// What rounding leaves of a single zero singular value is a few epsilon. In LU it grows slowly with the entries.
double singular_tolerance(Index order, Type type, Precision updates) {
  const double root = std::sqrt(static_cast<double>(order));
  return std::max(epsilon(type) * std::max(std::min(2 * root, 8.0), root / 4), noise_of(type, updates));
}

// Data that has been summed or centred carries several roundings. Under these figures a direct solve has less than two
// digits, except that the errors of a long elimination average out.
double least_rank_tolerance(Shape shape, Type type) {
  const double root = std::sqrt(static_cast<double>(std::max(shape.rows, shape.cols)));
  return epsilon(type) * std::min(2 * root, 32.0);
}

double least_singular_tolerance(Index order, Type type) {
  const double root = std::sqrt(static_cast<double>(order));
  return epsilon(type) * std::min({root, 4.0, std::max(32 / root, 0.5)});
}

// The sums of a QR go through a tree or through blocks of bounded length, so its errors stop growing with the rows.
double rank_tolerance(Shape shape, Type type, Precision updates) {
  const auto size = static_cast<double>(std::max(shape.rows, shape.cols));
  const double most = std::max(256.0, 8 * std::sqrt(static_cast<double>(std::min(shape.rows, shape.cols))));
  return std::max({least_rank_tolerance(shape, type), epsilon(type) * std::min(size, most), noise_of(type, updates)});
}

void check_tolerance(const Call& call, std::optional<double> tolerance, std::string_view name) {
  if (!tolerance || (*tolerance >= 0 && *tolerance < 1)) return;
  call.refuse(fmt::format("{} is {}, but must be at least 0 and below 1", name, *tolerance));
}

void expect_regular(const Call& call, Shape shape, double rcond, double tolerance) {
  if (rcond > tolerance || shape.area() == 0) return;
  refuse_singular(call, shape, rcond, fmt::format("must be above {:.2g}", tolerance));
}

void refuse_singular(const Call& call, Shape shape, double rcond, std::string_view evidence) {
  throw Singular(fmt::format("{}: {} is {} to working precision: its reciprocal condition number is about {:.2g} after "
                             "equilibration, and {}{}",
                             call.routine(), call.factored, shape.rows == shape.cols ? "singular" : "rank-deficient",
                             rcond, evidence, call.factored == "A" ? rank_remedy : ""),
                 rcond);
}

void refuse_zero_pivot(const Call& call, Index pivot) {
  throw Singular(fmt::format("{}: A is singular to working precision: pivot {} (counting from 0) is zero, so its "
                             "reciprocal condition number is about 0{}",
                             call.routine(), pivot, rank_remedy),
                 0, pivot);
}

#define INSTANTIATE(T) \
  template NormEstimate::NormEstimate(Graph&, const Tiled<T>&, const std::function<Tiled<T>(Op, const Tiled<T>&)>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
