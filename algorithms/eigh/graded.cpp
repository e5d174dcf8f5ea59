#include "algorithms/eigh/graded.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/blas/products.hpp"
#include "algorithms/eigh/decoupling.hpp"
#include "algorithms/eigh/tuning.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// V^H W in the space of the low values, where it is Hermitian.
template <Scalar T>
struct Projection {
  Tiled<T> entries;
  double largest;  ///< Of its entries.
  int exponent;    ///< They have since been multiplied by this power of two.

  Projection(Call& call, const Tiled<T>& v, const Tiled<T>& w, const Distribution& distribution)
      : entries(allocate<T>(call.graph(), {v.cols(), v.cols()}, distribution)) {
    multiply<T>(call.graph(), 1, {v, Op::adjoint}, {w}, 0, entries);
    const Norms sizes = check_result(call, entries, "a projection of A", triangle(Uplo::lower));
    largest = std::ranges::max(sizes);
    exponent = scale_into_range(call.graph(), entries, sizes, triangle(Uplo::lower));
  }

  [[nodiscard]] std::unique_ptr<TwoStageEigh<T>> solve(Call& call) const {
    const StandardProblem<T> problem{entries, 0, {0, entries.rows()}, entries.distribution()};
    return std::make_unique<TwoStageEigh<T>>(Stages::unnamed(call), problem, EighOptions{});
  }
};

template <Scalar T>
Projection<T> project(Call& call, const Tiled<T>& a, const Tiled<T>& v, const Distribution& distribution) {
  const Tiled<T> stretched = allocate_beside(call.graph(), a, v.cols());
  multiply<T>(call.graph(), 1, {a}, {v}, 0, stretched);
  return {call, v, stretched, distribution};
}

/// X = V Z, for the vectors Z that the solver has left.
template <Scalar T>
void form_in_basis(Call& call, TwoStageEigh<T>& solver, const Tiled<T>& v, const Distribution& distribution,
                   const Tiled<T>& x) {
  const Tiled<T> z = allocate<T>(call.graph(), {v.cols(), x.cols()}, distribution);
  solver.form(Stages::unnamed(call), z);
  multiply<T>(call.graph(), 1, {v}, {z}, 0, x);
}

/// The rounding error of v^H A v is about epsilon times the weight of v: the sum of the rows' scales times |v_i|^2.
/// That exceeds the projection where large rows cancel, as those of a singular block do, and the error would then
/// spread to all low values. So if a weight exceeds the bound, this returns a basis in which the heavy vectors are
/// apart from the light ones.
template <Scalar T>
std::optional<Tiled<T>> sorted_by_weight(Call& call, const Norms& scales, const Tiled<T>& v, double bound,
                                         const Distribution& distribution) {
  Graph& graph = call.graph();
  Exponents roots;
  for (const double scale : scales) roots.push_back(std::ilogb(scale) / 2);
  Tiled<T> weighted = clone(graph, v);
  scale(graph, weighted, roots, {});
  const double heaviest = std::ranges::max(norms(graph, weighted, NormKind::euclidean, Axis::columns).get());
  if (heaviest <= std::sqrt(bound)) return std::nullopt;

  const auto weights = Projection<T>(call, weighted, weighted, distribution).solve(call);
  form_in_basis(call, *weights, v, distribution, weighted);
  return weighted;
}

}  // namespace

template <Scalar T>
GradedEigh<T>::GradedEigh(Call& call, const StandardProblem<T>& problem, Grading<T> grading, int exponent,
                          const Orthogonalizer<T>* b, const EighOptions& options)
    : grading_(std::move(grading)),
      exponent_(exponent + grading_.exponent),
      b_(b),
      distribution_(problem.distribution),
      places_(problem.places),
      values_(static_cast<std::size_t>(problem.a.rows())),
      block_{0, problem.a.rows()},
      level_(std::make_unique<TwoStageEigh<T>>(call, StandardProblem<T>{problem.a, 0, block_, distribution_},
                                               EighOptions{})) {
  std::optional<Range> lower = record(problem.exponent - exponent_, options);
  while (lower) lower = record(descend(call, *lower), options);
}

template <Scalar T>
std::vector<Real<T>> GradedEigh<T>::values() const {
  std::vector<Real<T>> values(static_cast<std::size_t>(places_.size()));
  std::transform(values_.begin() + places_.begin, values_.begin() + places_.end, values.begin(),
                 [&](double value) { return static_cast<Real<T>>(std::ldexp(value, -exponent_)); });
  return values;
}

template <Scalar T>
void GradedEigh<T>::form(Call& call, const Tiled<T>& x) {
  if (!x_.empty()) call.stage("vectors");
  const auto columns = [&](Range places) {
    return x.col_range(places.begin - places_.begin, places.end - places_.begin);
  };
  for (const Range places : clipped({block_}, places_)) form_level(call, places, columns(places));
  for (const Range places : clipped({{0, block_.begin}, {block_.end, std::ssize(values_)}}, places_))
    copy(call.graph(), x_.col_range(places.begin, places.end), columns(places));
}

template <Scalar T>
std::optional<Range> GradedEigh<T>::record(int exponent, const EighOptions& options) {
  std::vector<double> found(level_->values().begin(), level_->values().end());
  for (double& value : found) value = std::ldexp(value, -exponent);
  // Rounding must not take a value past one of a level above.
  const double least = block_.begin > 0 ? values_.begin()[block_.begin - 1] : -HUGE_VAL;
  const double most = block_.end < std::ssize(values_) ? values_.begin()[block_.end] : HUGE_VAL;
  std::ranges::transform(found, values_.begin() + block_.begin, [&](double x) { return std::clamp(x, least, most); });

  const double edge = std::max(-found.front(), found.back()) / tuning::level_width;
  const Range lower{block_.begin + (std::ranges::upper_bound(found, -edge) - found.begin()),
                    block_.begin + (std::ranges::lower_bound(found, edge) - found.begin())};
  if (edge <= grading_.floor || clipped({lower}, places_).empty()) return std::nullopt;
  if (const auto* range = std::get_if<ValueRange>(&options.subset)) {
    const double reach = std::ldexp(2 * edge, -exponent_);
    if (range->lower > reach || range->upper < -reach) return std::nullopt;
  }
  return lower;
}

template <Scalar T>
int GradedEigh<T>::descend(Call& call, Range lower) {
  Graph& graph = call.graph();
  const Tiled<T>& a = grading_.a;
  const Index n = a.rows();
  const Index m = lower.size();
  call.expect_work<T>(flops::vectors({n, block_.size()}, block_.size()) + flops::product(n, n + m, m) +
                      flops::eigh(m, m));
  const bool first = x_.empty();
  if (first) x_ = allocate_beside(graph, a, std::ssize(values_));
  form_level(call, block_, x_.col_range(block_.begin, block_.end));
  if (first) call.stage("lower levels");

  block_ = lower;
  basis_ = allocate_beside(graph, a, m);
  copy(graph, x_.col_range(lower.begin, lower.end), basis_);
  decouple(graph, grading_, x_, values_, lower, basis_);
  Projection<T> projection = project(call, a, basis_, distribution_);
  const double bound = tuning::level_width * std::max(projection.largest, grading_.floor);
  if (const auto sorted = sorted_by_weight(call, grading_.scales, basis_, bound, distribution_)) {
    basis_ = *sorted;
    projection = project(call, a, basis_, distribution_);
  }
  level_ = projection.solve(call);
  return projection.exponent;
}

template <Scalar T>
void GradedEigh<T>::form_level(Call& call, Range places, const Tiled<T>& x) {
  const auto level = std::move(level_);
  level->narrow({places.begin - block_.begin, places.end - block_.begin});
  if (!basis_.empty()) return form_in_basis(call, *level, basis_, distribution_, x);
  if (b_ == nullptr) return level->form(call, x);
  b_->recover_vectors(call, x, [&](const Tiled<T>& y) { level->form(call, y); });
}

#define INSTANTIATE(T) template class GradedEigh<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
