#include "algorithms/solve/truncated.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/parts/flops.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/condition.hpp"

namespace tegula::detail {
namespace {

/// The largest ratio of the size of a column of A, times 2^exponent, to that of the same column of B.
double largest_ratio(const Norms& a, const Norms& b, int exponent = 0) {
  double most = 0;
  for (std::size_t j = 0; j < a.size(); ++j) most = std::max(most, quotient(std::ldexp(a[j], exponent), b[j]));
  return most;
}

// X = N^+ Z for N = [I W], in the caller's units. N^+ has a norm of at most one, so X errs by no more than Z does, and
// by twice |X| times the error of W. That is known for equilibrated columns.
template <Scalar T>
Answer<T> from_basic_solution(Graph& graph, const AnyRank<T>& factors, Shape shape, Answer<T> answer) {
  const auto [rank, rcond, dropped] = factors.rank();
  const Norms basic = largest_parts(graph, answer.x, Axis::columns);
  answer.x = factors.least_norm(answer.x);
  answer.method = "pivoted";
  Findings& findings = answer.findings;
  findings.rcond = rcond;
  findings.fallback.clear();
  if (rank == shape.cols) return answer;

  const double noise = std::max(dropped, rank_tolerance(shape, type_of<T>, Precision::full));
  const Norms sizes = largest_parts(graph, answer.x, Axis::columns);
  const double of_z = findings.error_bound * largest_ratio(basic, sizes);
  const double of_w = std::ldexp(2 * noise / rcond, spread(factors.column_exponents()));
  findings.error_bound = (std::sqrt(static_cast<double>(shape.cols)) * (of_z + of_w)) + underflow_in<T>(sizes);
  findings.backward_error = std::max(findings.backward_error, dropped);
  return answer;
}

}  // namespace

template <Scalar T>
std::optional<Answer<T>> solve_truncated(Call& call, const Problem<T>& problem, RowScaling rows, bool may_be_full) {
  Graph& graph = call.graph();
  const Shape shape = problem.a.shape();
  const SolveOptions& options = problem.options;
  const Distribution distribution =
      choose_qr_settings(call, shape, sizeof(T), problem.wanted, {QrMethod::pivoted, options.tile, options.grid})
          .distribution;
  const std::optional<double> given = options.rank_tolerance;
  const double most_noise = 32 * unit_roundoff<T> * (64 + static_cast<double>(std::max(shape.rows, shape.cols)));
  double tolerance = given.value_or(least_rank_tolerance(shape, type_of<T>));
  do {
    call.expect_work<T>(flops::qr(shape));
    const AnyRank<T> factors(call, problem.a, distribution, rows, tolerance);
    const Rank& rank = factors.rank();
    if (rank.count == 0) {
      const Tiled<T> zero = allocate<T>(graph, {shape.cols, problem.b.cols()}, distribution);
      fill(graph, zero);
      return Answer<T>{zero, {0, 0}, "pivoted"};
    }
    if (given || rank.count < (may_be_full ? shape.cols : std::min(shape.rows, shape.cols))) {
      const Tiled<T> basic = factors.basic_columns();
      const Problem<T> smaller{
          basic, largest_parts(graph, basic, Axis::columns), problem.b, {.refine = problem.options.refine}};
      if (auto answer = Solver<T>(call, smaller).solve_if_full_rank())
        return from_basic_solution(graph, factors, shape, std::move(*answer));
    }
    tolerance = 4 * std::max(tolerance, rank.rcond);
  } while (tolerance < std::min(most_noise, 1e-2));
  return std::nullopt;
}

template <Scalar T>
std::optional<Answer<T>> cut_at_gap(Call& call, const Problem<T>& problem, double rcond) {
  constexpr double u = unit_roundoff<T>;
  const auto [m, n] = problem.a.shape();
  const double noise = u * std::min(4 * static_cast<double>(std::min(m, n)), 2 / std::sqrt(std::sqrt(u)));
  if (rcond > noise || m == n || problem.options.rank_tolerance) return std::nullopt;
  Problem<T> with_tolerance = problem;
  with_tolerance.options.rank_tolerance = noise;
  auto answer = solve_truncated(call, with_tolerance, RowScaling::if_far_apart);
  const bool gap = answer && answer->findings.rank < std::min(m, n) && answer->findings.rcond > std::sqrt(noise);
  return gap ? answer : std::nullopt;
}

// Wedin's bound, with the gap in the place of the least singular value, and B in that of the residual.
template <Scalar T>
Answer<T> solve_truncated(Graph& graph, const PseudoInverse<T>& inverse, const Problem<T>& problem) {
  const Tiled<T> b = clone(graph, problem.b);
  const Tiled<T> x = inverse.times(b, scale_equations(graph, b, {}));
  Findings findings{inverse.rank(), inverse.rcond()};
  if (inverse.rank() == 0) return {x, findings, "svd"};

  const auto lengths = [&](const Tiled<T>& a) { return norms(graph, a, NormKind::euclidean, Axis::columns).get(); };
  const double noise = rank_tolerance(problem.a.shape(), type_of<T>, Precision::full);
  const double residual = largest_ratio(lengths(problem.b), lengths(x), inverse.exponent()) / inverse.norm();
  findings.error_bound =
      std::sqrt(static_cast<double>(x.rows())) * noise / inverse.gap() * (3 + (residual / inverse.rcond()));
  findings.error_bound += underflow_in<T>(largest_parts(graph, x, Axis::columns));
  findings.backward_error = std::max(noise, inverse.dropped());
  return {x, findings, "svd"};
}

template <Scalar T>
bool has_rows_of_noise(Graph& graph, const Problem<T>& problem) {
  const Tiled<T> a = clone(graph, problem.a);
  scale(graph, a, {}, normalising(problem.sizes));
  const Exponents rows = normalising(largest_parts(graph, a, Axis::rows));
  const Exponents raised = magnitudes(graph, problem.b, rows) + -magnitudes(graph, problem.b, {});
  return std::ranges::any_of(raised, [](int bits) { return bits > std::numeric_limits<Real<T>>::digits / 2; });
}

#define INSTANTIATE(T)                                                                              \
  template std::optional<Answer<T>> solve_truncated<T>(Call&, const Problem<T>&, RowScaling, bool); \
  template std::optional<Answer<T>> cut_at_gap<T>(Call&, const Problem<T>&, double);                \
  template Answer<T> solve_truncated<T>(Graph&, const PseudoInverse<T>&, const Problem<T>&);        \
  template bool has_rows_of_noise<T>(Graph&, const Problem<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
