#include "algorithms/solve/system.hpp"

#include <fmt/core.h>

#include <cmath>

#include "algorithms/basic/diagonal.hpp"
#include "algorithms/basic/effort.hpp"
#include "algorithms/basic/finite.hpp"
#include "algorithms/basic/operands.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/basic/tuning.hpp"
#include "algorithms/elimination/triangles.hpp"
#include "algorithms/solve/any_rank.hpp"
#include "algorithms/solve/hermitian.hpp"
#include "algorithms/solve/mixed.hpp"
#include "algorithms/solve/weights.hpp"
#include "algorithms/svd/pseudo_inverse.hpp"

namespace tegula::detail {

template <Scalar T>
QrPlan System<T>::plan(Op op, QrMethod method) const {
  const Distribution own = working_distribution(a_->region, options_.tile);
  const Distribution has = op == Op::none ? own : transposed(own);
  return plan_qr(*call_, shape_of(a_->region, op), sizeof(T), has,
                 {method, options_.tile, options_.grid, options_.tf32});
}

template <Scalar T>
typename System<T>::Loaded System<T>::check(const Tiled<T>& a, Op op) const {
  return {a, check_input(*call_, a, {"A", op != Op::none}), load_right_hand_side(*call_, a, *b_)};
}

template <Scalar T>
typename System<T>::Loaded System<T>::load(const QrPlan& plan, Op op) const {
  using enum SolveMethod;
  const bool last = options_.method == lu || options_.method == cholesky || options_.method == qr;
  Loaded loaded = check(working_matrix<T>(*call_, last ? *a_ : View<const T>(a_->region), op, plan), op);
  if (last && options_.method != cholesky) a_->consume();
  return loaded;
}

template <Scalar T>
double System<T>::tolerance(bool singular) const {
  if (options_.rank_tolerance) return *options_.rank_tolerance;
  Report so_far;
  if (options_.tf32) {
    call_->graph().wait();
    call_->graph().count(so_far);
  }
  return singular ? singular_tolerance(shape().rows, type_of<T>, precision_of(so_far.tf32))
                  : rank_tolerance(shape(), type_of<T>, precision_of(so_far.tf32));
}

template <Scalar T>
Answer<T> System<T>::by_triangles(const Loaded& loaded, const std::vector<T>* hermitian_diagonal) const {
  Graph& graph = call_->graph();
  const auto& [a, sizes, b] = loaded;
  const Precision precision = precision_of(options_.tf32);
  call_->expect_work<T>(((hermitian_diagonal == nullptr ? 2 : 1) * effort::cholesky(a.rows())) +
                        effort::product(a.rows(), a.rows(), b.cols()));
  const auto factors = hermitian_diagonal == nullptr
                           ? Triangles<T>::by_lu(*call_, a, balance(graph, a, sizes), {precision})
                           : Triangles<T>::by_cholesky(
                                 *call_, Uplo::lower, a,
                                 balance_hermitian(graph, a, *hermitian_diagonal, triangle(Uplo::lower)), precision);
  factors.solve(graph, Op::none, b);
  const auto health = factors.examine(graph);
  factors.expect_sound(*call_, health, tolerance(true));
  return {b, {a.rows(), health.rcond}, factors.hermitian() ? "cholesky" : "lu", a.distribution()};
}

template <Scalar T>
Answer<T> System<T>::by_cholesky() const {
  const Loaded loaded = load();
  const std::vector<T> entries = diagonal(call_->graph(), loaded.a);
  if (const auto column =
          first_asymmetry(call_->graph(), loaded.a, entries, 4 * static_cast<double>(loaded.a.rows()))) {
    call_->refuse(
        fmt::format("the method cholesky needs a Hermitian matrix, but row and column {} of A (counting from 0) "
                    "differ. The method lu does not",
                    *column));
  }
  a_->consume();
  return by_triangles(loaded, &entries);
}

// A wide matrix is solved through the QR of its adjoint. Only the equations of a square one can be scaled.
template <Scalar T>
Answer<T> System<T>::by_qr() const {
  Graph& graph = call_->graph();
  const auto [m, n] = shape();
  const Op op = m < n ? Op::adjoint : Op::none;
  const QrPlan chosen = plan(op, QrMethod::automatic);
  const auto [a, sizes, c] = load(chosen, op);
  const Balance scaling = m == n ? balance(graph, a, sizes) : Balance{{}, taming<T>(sizes), {}};
  if (m != n) scale(graph, a, {}, scaling.cols);

  call_->expect_work<T>(effort::qr(a.shape()) + effort::reflection(a.shape(), c.cols()));
  const QrFactors<T> factors(graph, a, scaling.cols, chosen);
  const FullRank<T> solver(graph, factors);
  const double rcond = solver.rcond();
  expect_regular(*call_, shape(), rcond, tolerance(m == n));
  if (m < n) solver.minimum_norm(c);
  return {m < n ? c : solver.least_squares(c, scaling.rows), {a.cols(), rcond}, "qr", chosen.distribution, sizes};
}

// TF32 is left out, since it would blur the rank. A small row of a tall matrix may be in other units, or be rounding
// errors. In the latter case B is not small there, and the solution that satisfies it drowns the other rows.
template <Scalar T>
Answer<T> System<T>::by_pivoted() const {
  QrPlan chosen = plan(Op::none, QrMethod::pivoted);
  chosen.precision = Precision::full;
  const Loaded loaded = check(readable<T>(*call_, a_->region), Op::none);
  const double cut = options_.rank_tolerance.value_or(rank_tolerance(shape(), type_of<T>, chosen.precision));
  const auto [m, n] = shape();
  for (RowScaling rows = m == n ? RowScaling::always : RowScaling::if_far_apart;; rows = RowScaling::never) {
    call_->expect_work<T>(effort::qr(shape()) + effort::reflection(shape(), loaded.b.cols()));
    const AnyRank<T> solver(*call_, {loaded.a}, chosen, rows, cut);
    const Tiled<T> x = solver.solve(loaded.b);
    if (m <= n || !solver.has_scaled_rows() || !cancels(call_->graph(), loaded.sizes, x, loaded.b, cut))
      return {x, {solver.rank().count, solver.rank().rcond}, "pivoted", chosen.distribution};
  }
}

// An SVD is accurate beside the largest entries only, so lines in very different units are scaled. That changes no
// solution as long as the rank is full, and only the short lines are scaled. The pivoted QR takes the other cases.
template <Scalar T>
Answer<T> System<T>::by_svd() const {
  Graph& graph = call_->graph();
  const auto [m, n] = shape();
  if (shape().area() == 0) return by_pivoted();
  const SvdPlan chosen = plan_svd(*call_, a_->region, sizeof(T), options_.tile, options_.grid);
  const auto [w, sizes, c] = load(chosen.layout, chosen.op);
  const bool as_it_is = options_.rank_tolerance.has_value();
  const auto row_sizes = [&] { return largest_parts(graph, w, Lines::rows); };
  const bool uneven = !as_it_is && (far_apart(normalising(sizes)) || (m == n && far_apart(normalising(row_sizes()))));
  Balance scaling{{}, {}, sizes};
  if (uneven) scaling = m == n ? balance(graph, w, sizes) : balance_columns(graph, w, sizes);
  if (m < n) std::swap(scaling.rows, scaling.cols);

  call_->expect_work<T>(effort::svd(w.shape(), chosen.triangle.has_value(), w.cols(), w.cols()));
  const PseudoInverse<T> inverse(
      *call_, w, scaling.sizes, chosen,
      options_.rank_tolerance.value_or(rank_tolerance(shape(), type_of<T>, Precision::full)));
  const bool full = inverse.rank() == w.cols();
  Answer<T> answer{{}, {inverse.rank(), full ? inverse.rcond() : 0}, "svd", chosen.layout.distribution, sizes};
  if ((uneven && !full) || (!as_it_is && m != n && needs_small_rows(answer))) {
    answer = by_pivoted();
    answer.findings.fallback = "the rows or columns differ too much in size for an SVD";
    return answer;
  }
  const Tiled<T> b = c.row_range(0, m);
  answer.x = inverse.times(b, scaling.cols, scale_equations(graph, b, scaling.rows));
  answer.findings.rcond = inverse.rcond();
  return answer;
}

template <Scalar T>
Answer<T> System<T>::by_mixed() const {
  Findings findings;
  findings.fallback = "the matrix is in single precision, so mixed has nothing to gain";
  if constexpr (!std::same_as<T, Single<T>>) {
    const QrPlan chosen = plan(Op::none, QrMethod::householder);
    const auto as_it_lies = in_place<T>(*call_, a_->region, chosen.distribution);
    const auto [a, sizes, b] = as_it_lies ? check(*as_it_lies, Op::none) : load(chosen);
    findings = solve_mixed(*call_, a, sizes, b, chosen.precision,
                           options_.method == SolveMethod::mixed ? Aim::enough : Aim::rounding);
    if (findings.fallback.empty() && findings.rcond > tolerance(true))
      return {b, findings, "mixed", chosen.distribution};
    if (findings.fallback.empty()) findings.fallback = "in single precision the matrix looked singular";
  }
  Answer<T> answer = square();
  answer.findings.fallback = findings.fallback;
  answer.findings.refinements = findings.refinements;
  return answer;
}

// A plan is that of the fallback, which needs more of everything, and some GPUs are as fast in double precision. The
// factors of a sparse or a decaying matrix have entries below the range of single precision, which a solution may need.
template <Scalar T>
bool System<T>::suits_mixed() const {
  Graph& graph = call_->graph();
  const Index n = shape().rows;
  const auto pays = [&](bool cholesky) { return tuning::refinement_pays(n, b_->cols, is_complex<T>, cholesky); };
  if (std::same_as<T, Single<T>> || call_->team().totals().gpus > 0 || graph.on_paper() || !pays(false)) return false;

  constexpr Index width = tuning::sampled_columns;
  const Tiled<T> first = readable<T>(*call_, a_->region.block(0, 0, n, width));
  const Tiled<T> corner = first.row_range(0, width);
  if (!pays(true) && may_be_definite(graph, corner, diagonal(graph, corner))) return false;
  for (const Tiled<T>& sample : {first, readable<T>(*call_, a_->region.block(0, n - width, n, width))}) {
    const auto [least, most] = std::ranges::minmax(largest_parts(graph, sample, Lines::rows));
    if (!(least > 0x1p-24 * most)) return false;
  }
  return true;
}

template <Scalar T>
Answer<T> System<T>::square() const {
  std::string fallback;
  try {
    Loaded loaded = load();
    const std::vector<T> entries = diagonal(call_->graph(), loaded.a);
    if (may_be_definite(call_->graph(), loaded.a, entries)) {
      try {
        return by_triangles(loaded, &entries);
      } catch (const NotPositiveDefinite&) {
        loaded = {};
        loaded = load();
      }
    }
    return by_triangles(loaded, nullptr);
  } catch (const Unstable&) {
    fallback = "the entries grew too much in LU";
  }
  Answer<T> answer = by_qr();
  answer.findings.fallback = fallback;
  return answer;
}

// A plain QR is accurate beside the largest of the rows that it factors. That matters only if it needs the small ones.
// It then finds the matrix ill-conditioned, or the columns that only they settle are small too.
template <Scalar T>
bool System<T>::needs_small_rows(const Answer<T>& answer) const {
  const bool wide = shape().rows < shape().cols;
  const bool ill = std::pow(answer.findings.rcond, 4) <= std::numeric_limits<Real<T>>::epsilon();
  if (!ill && (wide || !far_apart(normalising(answer.column_sizes)))) return false;

  Graph& graph = call_->graph();
  const Op op = wide ? Op::adjoint : Op::none;
  const Tiled<T> a = working_matrix<T>(*call_, View<const T>(a_->region), op, plan(op, QrMethod::automatic));
  const Sizes rows = largest_parts(graph, a, Lines::rows);
  if (!wide && hides_a_column(graph, a, rows, answer.column_sizes)) return true;
  return ill && far_apart(equilibrate(graph, a, rows, answer.column_sizes).rows);
}

template <Scalar T>
Answer<T> System<T>::rectangular() const {
  try {
    Answer<T> answer = by_qr();
    if (!needs_small_rows(answer)) return answer;
  } catch (const Singular&) {  // NOLINT(bugprone-empty-catch): the pivoted QR has the last word.
  }
  return by_pivoted();
}

// Since its adjoint is a copy, a wide matrix can have a second opinion, on whether it is only its columns' sizes.
template <Scalar T>
Answer<T> System<T>::wide_by_qr() const {
  Answer<T> answer = rectangular();
  if (answer.findings.rank < shape().rows) expect_regular(*call_, shape(), 0, tolerance(false));
  if (answer.method != "qr") answer.findings.fallback = "the columns differ too much in size for a plain QR";
  return answer;
}

template <Scalar T>
Answer<T> System<T>::solve() const {
  using enum SolveMethod;
  const auto [m, n] = shape();
  const SolveMethod method = options_.method;
  if (m != n && (method == lu || method == cholesky || method == mixed))
    call_->refuse(fmt::format(
        "A is {} x {}, but this method needs a square matrix. The methods qr, pivoted and svd do not", m, n));
  switch (method) {
    case automatic: return m != n ? rectangular() : (suits_mixed() ? by_mixed() : square());
    case lu: return by_triangles(load(), nullptr);
    case cholesky: return by_cholesky();
    case qr: return m < n ? wide_by_qr() : by_qr();
    case pivoted: return by_pivoted();
    case mixed: return by_mixed();
    case svd: return by_svd();
  }
  call_->refuse("there is no such method");
}

#define INSTANTIATE(T) template class System<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
