#include "algorithms/solve/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/tuning.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/solve/hermitian.hpp"
#include "algorithms/solve/triangular_factors.hpp"
#include "algorithms/solve/truncated.hpp"

namespace tegula::detail {
namespace {

/// An X that has not settled is still an answer if it has two digits.
constexpr double useful_bound = 1e-2;

/// What rounding leaves of the asymmetry of a product B B^H, in epsilons.
double rounded_asymmetry(Index order) { return 16 * std::sqrt(static_cast<double>(order)); }

}  // namespace

QrSettings plan_solve(const Call& call, Shape a, std::size_t element, const Distribution& wanted,
                      const SolveOptions& options) {
  const bool wide = a.rows < a.cols;
  const bool pivoted = options.method == SolveMethod::pivoted;
  const bool by_qr = a.rows != a.cols || options.method == SolveMethod::qr;
  const QrMethod method = pivoted ? QrMethod::pivoted : (by_qr ? QrMethod::automatic : QrMethod::householder);
  const bool tf32 = options.tf32 && !pivoted && call.schedule().gpus > 0;  // It would blur the rank.
  return choose_qr_settings(call, wide ? Shape{a.cols, a.rows} : a, element, wide ? transposed(wanted) : wanted,
                            {method, options.tile, options.grid, tf32});
}

template <Scalar T>
Solver<T>::Solver(Call& call, Problem<T> problem)
    : call_(&call),
      problem_(std::move(problem)),
      settings_(plan_solve(call, problem_.a.shape(), sizeof(T), problem_.wanted, problem_.options)) {}

template <Scalar T>
std::vector<typename Solver<T>::Attempt> Solver<T>::attempts() const {
  const Attempt mixed{"mixed", &Solver::mixed};
  const Attempt cholesky{"cholesky", &Solver::cholesky};
  const Attempt ldl{"ldl", &Solver::ldl};
  const Attempt lu{"lu", &Solver::lu};
  const Attempt qr{settings_.method == QrMethod::pivoted ? "pivoted" : "qr", &Solver::qr};
  const Attempt svd{"svd", &Solver::svd};
  const Attempt qr_after_growth{"qr", &Solver::qr_after_growth};
  const Attempt rescaled_lu{"rescaled lu", &Solver::rescaled_lu};
  const Attempt rescaled_qr{"rescaled qr", &Solver::rescaled_qr};
  const Attempt graded_qr{"row-sorted qr", &Solver::graded_qr};
  const Attempt augmented_lu{"augmented", &Solver::augmented_lu};

  const SolveMethod method = problem_.options.method;
  if (!system_->is_square()) {
    if (method == SolveMethod::svd) return {svd, qr, rescaled_qr, graded_qr, augmented_lu};
    return {qr, rescaled_qr, graded_qr, augmented_lu};
  }
  switch (method) {
    case SolveMethod::automatic:
    case SolveMethod::mixed: return {mixed, cholesky, ldl, lu, rescaled_lu, qr_after_growth};
    case SolveMethod::lu: return {lu, rescaled_lu};
    case SolveMethod::cholesky: return {cholesky};
    case SolveMethod::ldl: return {ldl, rescaled_lu};
    case SolveMethod::qr: return {qr, rescaled_qr};
    case SolveMethod::pivoted: return {qr, lu, rescaled_lu};
    case SolveMethod::svd: return {svd, lu, rescaled_lu};
  }
  call_->refuse("there is no such method");
}

template <Scalar T>
std::optional<Answer<T>> Solver<T>::solve_if_full_rank() {
  Graph& graph = call_->graph();
  if (problem_.a.empty()) {
    const Tiled<T> x = allocate<T>(graph, {problem_.a.cols(), problem_.b.cols()}, distribution());
    fill(graph, x);
    const auto inertia = problem_.options.method == SolveMethod::ldl ? std::optional(Inertia{}) : std::nullopt;
    return Answer<T>{x, {.inertia = inertia}, problem_.a.rows() == problem_.a.cols() ? "lu" : "qr"};
  }
  system_ = std::make_unique<System<T>>(graph, problem_.a, problem_.sizes, problem_.b, distribution());
  factorizer_ = std::make_unique<Factorizer<T>>(*call_, *system_);
  evidence_ = std::make_unique<Evidence<T>>(*system_, problem_.options);
  for (const auto& [name, run] : attempts()) {
    if (const Reason reason = (this->*run)(); !reason.empty())
      fallback_ += fmt::format("{}{}: {}", fallback_.empty() ? "" : "; ", name, reason);
    if (evidence_->is_solved() || (truncated_svd_ && problem_.options.rank_tolerance)) break;
  }
  const auto& best = evidence_->best;
  if (!best) return std::nullopt;

  Findings findings{system_->shape().cols, evidence_->rcond, best->steps, fallback_};
  if (inertia_ && inertia_->zero == 0) findings.inertia = inertia_;
  for (const auto& [bound, backward_error, state] : best->columns) {
    if (state == Accuracy::State::stalled && !(bound < useful_bound)) return std::nullopt;
    findings.error_bound = std::max(findings.error_bound, bound);
    findings.backward_error = std::max(findings.backward_error, backward_error);
  }
  return Answer<T>{best->x, findings, evidence_->method};
}

template <Scalar T>
Answer<T> Solver<T>::solve() {
  using enum SolveMethod;
  const SolveMethod method = problem_.options.method;
  if (auto answer = solve_if_full_rank()) {
    const bool may_cut = method == automatic || method == pivoted || method == SolveMethod::svd;
    return may_cut ? cut_at_gap(*call_, problem_, answer->findings.rcond).value_or(*answer) : *answer;
  }
  const bool square = system_->is_square();
  if (method != pivoted && method != SolveMethod::svd && (square || method != automatic)) refuse();
  if (truncated_svd_ && !evidence_->full_rank) return *truncated_svd_;

  evidence_->best.reset();
  const bool wide = problem_.a.rows() < problem_.a.cols();
  const auto& options = problem_.options;
  const RowScaling rows = square ? RowScaling::always : RowScaling::if_far_apart;
  std::optional<Answer<T>> answer;
  if (!evidence_->full_rank || wide) answer = solve_truncated(*call_, problem_, rows, evidence_->full_rank);
  if (!answer && !wide && (options.rank_tolerance || has_rows_of_noise(call_->graph(), problem_)))
    answer = solve_truncated(*call_, problem_, RowScaling::never);
  if (!answer) refuse();
  if (method != pivoted) answer->findings.fallback = fallback_;
  return *answer;
}

template <Scalar T>
void Solver<T>::refuse() const {
  if (const auto& best = evidence_->best;
      evidence_->full_rank && best &&
      std::ranges::any_of(best->columns, [](const Accuracy& a) { return std::isinf(a.backward_error); }))
    throw NumericalError(fmt::format("{}: the solution overflows the range of {}", call_->routine(), name(type_of<T>)));
  if (evidence_->full_rank) {
    throw NumericalError(fmt::format(
        "{}: A has full rank, but X is too sensitive to rounding errors for any method to find it ({}). The method "
        "pivoted with a rank_tolerance leaves out what is that small",
        call_->routine(), fallback_));
  }
  if (problem_.options.method == SolveMethod::lu) expect_stable(*call_, growth_, system_->shape().rows);
  if (problem_.options.method == SolveMethod::ldl && inertia_ && inertia_->zero > 0) {
    throw Singular(
        fmt::format("{}: A is singular to working precision: its inertia is {} positive, {} negative and {} zero{}",
                    call_->routine(), inertia_->positive, inertia_->negative, inertia_->zero, rank_remedy),
        0, evidence_->zero_pivot);
  }
  if (const auto& pivot = evidence_->zero_pivot; pivot && evidence_->rcond == 0 && system_->is_square())
    refuse_zero_pivot(*call_, *pivot);
  expect_regular(*call_, problem_.a.shape(), evidence_->rcond, evidence_->least_rcond());
  refuse_singular(*call_, problem_.a.shape(), evidence_->rcond, "refinement does not converge");
}

template <Scalar T>
Reason Solver<T>::with_proposals(const std::function<Reason(const Equilibration&)>& attempt) {
  constexpr int most = 4;
  settings_.precision = Precision::full;
  Reason reason;
  const auto tries = [&] { return evidence_->full_rank || system_->is_square() ? most : most / 2; };
  for (int count = 0; count < tries() && !evidence_->is_solved(); ++count) {
    const std::optional<Equilibration> scaling = std::exchange(evidence_->proposal, {});
    if (!scaling) break;
    reason = attempt(*scaling);
  }
  return reason;
}

template <Scalar T>
const std::vector<T>* Solver<T>::definite_diagonal() {
  if (!diagonal_) {
    Graph& graph = call_->graph();
    diagonal_ = diagonal(graph, system_->a()).get();
    // Only refinement makes up for the difference between the triangles.
    const double allowance = problem_.options.refine ? rounded_asymmetry(system_->shape().rows) : 0;
    if (!may_be_definite(graph, system_->a(), *diagonal_, allowance)) diagonal_->clear();
  }
  return diagonal_->empty() ? nullptr : &*diagonal_;
}

template <Scalar T>
std::optional<Op> Solver<T>::symmetry(double allowance) const {
  for (const Op mirror : {Op::adjoint, Op::transpose}) {
    if (!first_asymmetry(call_->graph(), system_->a(), system_->column_sizes(), allowance, mirror)) return mirror;
    if (!is_complex<T>) break;
  }
  return std::nullopt;
}

template <Scalar T>
std::optional<Op> Solver<T>::useful_symmetry() {
  const Index n = system_->shape().rows;
  if (!tuning::ldl_beats_lu(call_->schedule(), n, is_complex<T>)) return std::nullopt;
  if (diagonal_ && !diagonal_->empty()) return Op::adjoint;
  if (!symmetry_) symmetry_ = symmetry(problem_.options.refine ? rounded_asymmetry(n) : 0);
  return *symmetry_;
}

// A dry run takes the fallback, which needs more of everything, and some GPUs are as fast in double precision. The
// factors of a sparse or a decaying matrix have entries below the range of single precision, which are slow.
template <Scalar T>
bool Solver<T>::mixed_pays() const {
  Graph& graph = call_->graph();
  const Tiled<T>& a = system_->a();
  const Index n = a.rows();
  const auto pays = [&](bool cholesky) {
    return tuning::refinement_pays(n, system_->sides(), is_complex<T>, cholesky);
  };
  if (!problem_.options.refine || !graph.schedule().mixed_precision || !pays(false)) return false;

  constexpr Index width = tuning::sampled_columns;
  const Tiled<T> corner = a.block({0, width}, {0, width});
  if (!pays(true) && may_be_definite(graph, corner, diagonal(graph, corner).get(), rounded_asymmetry(n))) return false;
  return std::ranges::all_of(std::array{Index{0}, n - width}, [&](Index first) {
    const auto [least, most] = std::ranges::minmax(largest_parts(graph, a.col_range(first, first + width), Axis::rows));
    return least > 0x1p-24 * most;
  });
}

template <Scalar T>
Reason Solver<T>::mixed() {
  const bool asked = problem_.options.method == SolveMethod::mixed;
  if (std::same_as<T, Single<T>>) return asked ? "the matrix is in single precision, so there is nothing to gain" : "";
  if (!asked && !mixed_pays()) return {};
  try {
    return evidence_->test_and_refine(
        factorizer_->mixed(definite_diagonal(), [&] { return useful_symmetry(); }, settings_.precision));
  } catch (const NumericalError&) {
    return "it could not factor the matrix in single precision";
  }
}

template <Scalar T>
Reason Solver<T>::cholesky() {
  const bool asked = problem_.options.method == SolveMethod::cholesky;
  const Index n = system_->shape().rows;
  const double allowance = std::max(rounded_asymmetry(n), asked ? 4 * static_cast<double>(n) : 0);
  if (asked) {
    diagonal_ = diagonal(call_->graph(), system_->a()).get();
    if (const auto column = first_asymmetry(call_->graph(), system_->a(), *diagonal_, allowance)) {
      call_->refuse(
          fmt::format("the method cholesky needs a Hermitian matrix, but row and column {} of A (counting from 0) "
                      "differ. The method lu does not",
                      *column));
    }
  }
  const std::vector<T>* const entries = definite_diagonal();
  if (entries == nullptr) return {};
  try {
    return evidence_->test_and_refine(factorizer_->cholesky(*entries, allowance, settings_.precision));
  } catch (const NotPositiveDefinite& error) {
    if (asked) throw;
    return fmt::format("pivot {} (counting from 0) is not positive", error.pivot());
  }
}

template <Scalar T>
Reason Solver<T>::ldl() {
  const bool asked = problem_.options.method == SolveMethod::ldl;
  const Index n = system_->shape().rows;
  const double allowance = std::max(rounded_asymmetry(n), asked ? 4 * static_cast<double>(n) : 0);
  const std::optional<Op> mirror = asked ? symmetry(allowance) : useful_symmetry();
  if (!mirror && asked) {
    call_->refuse(fmt::format(
        "the method ldl needs a Hermitian or symmetric matrix, but row and column {} of A (counting from 0) "
        "differ. The method lu does not",
        first_asymmetry(call_->graph(), system_->a(), system_->column_sizes(), allowance, Op::adjoint).value_or(0)));
  }
  if (!mirror) return {};
  const Factorization<T> factors = factorizer_->ldl(*mirror, allowance, asked);
  inertia_ = factors.inertia;
  if (!factors.zero_pivot) return evidence_->test_and_refine(factors);
  if (asked) evidence_->zero_pivot = factors.zero_pivot;
  return fmt::format("pivot {} (counting from 0) is lost in rounding errors", *factors.zero_pivot);
}

// Once the rank is known to be full, a scaling that follows X need not show it again.
template <Scalar T>
Reason Solver<T>::by_lu(const Distribution& layout, const std::optional<Equilibration>& scaling) {
  evidence_->proposal.reset();
  try {
    const Factorization<T> factors = factorizer_->lu(layout, scaling, settings_.precision);
    growth_ = std::max(growth_, factors.growth);
    if (!problem_.options.refine) expect_stable(*call_, factors.growth, factors.unknowns.size());
    if (!(factors.growth * unit_roundoff<T> < 1))
      return fmt::format("the entries grew by a factor of {:.2g}", factors.growth);
    return scaling && evidence_->full_rank ? evidence_->refine(factors) : evidence_->test_and_refine(factors);
  } catch (const NumericalError&) {
    growth_ = HUGE_VAL;
    return "the entries grew too much";
  }
}

template <Scalar T>
Reason Solver<T>::lu() {
  return by_lu(distribution(), {});
}

template <Scalar T>
Reason Solver<T>::rescaled_lu() {
  return with_proposals([&](const Equilibration& scaling) { return by_lu(distribution(), scaling); });
}

template <Scalar T>
Reason Solver<T>::by_qr(const std::optional<Equilibration>& scaling) {
  const Factorization<T> factors = factorizer_->qr(settings_, scaling);
  if (system_->is_square() && scaling && evidence_->full_rank) return evidence_->refine(factors);
  if (Reason reason = evidence_->test_rank(factors); !reason.empty()) return reason;
  if (system_->is_square() || !scaling) return evidence_->refine(factors);
  even_ = scaling;
  return {};
}

template <Scalar T>
Reason Solver<T>::qr() {
  return by_qr({});
}

template <Scalar T>
Reason Solver<T>::qr_after_growth() {
  if (growth_ <= static_cast<double>(system_->shape().rows)) return {};
  const Reason reason = qr();
  return evidence_->proposal && !evidence_->is_solved() ? rescaled_qr() : reason;
}

// The rows of a tall matrix are weights, so there it only finds the scaling in which the rank is full.
template <Scalar T>
Reason Solver<T>::rescaled_qr() {
  if (!system_->is_square()) {
    Equilibration even = system_->equilibration();
    if (evidence_->full_rank) {
      even_ = std::move(even);
      return {};
    }
    if (far_apart(even.rows)) evidence_->proposal = std::move(even);
  }
  const auto attempt = [&](const Equilibration& scaling) { return by_qr(scaling); };
  const Reason reason = with_proposals(attempt);
  return evidence_->full_rank || !evidence_->proposal ? reason : with_proposals(attempt);
}

template <Scalar T>
Reason Solver<T>::graded_qr() {
  if (!even_) return {};
  const Factorization<T> factors = factorizer_->graded_qr(*even_);
  return Refinement<T>(*system_, factors).converges() ? evidence_->refine(factors) : "refinement stalled";
}

// Elimination keeps the zeros that reflections fill in, and K can be scaled in every row. But it has the order m + n.
template <Scalar T>
Reason Solver<T>::augmented_lu() {
  const Index order = system_->all().size();
  if (!tuning::can_augment(system_->shape(), evidence_->full_rank && !evidence_->has_settled()) ||
      (!evidence_->full_rank && problem_.options.rank_tolerance))
    return {};
  const Distribution layout =
      complete<T>(*call_, overridden({}, problem_.options.tile, problem_.options.grid), {order, order});
  const bool known = std::exchange(evidence_->full_rank, false);  // K must show it for itself.
  const double rcond = evidence_->rcond;
  Reason reason = by_lu(layout, {});
  const auto attempt = [&](const Equilibration& scaling) { return by_lu(layout, scaling); };
  if (evidence_->proposal && !evidence_->is_solved()) reason = with_proposals(attempt);
  if (known || !evidence_->full_rank) evidence_->rcond = rcond;
  evidence_->full_rank = evidence_->full_rank || known;
  return reason;
}

// An SVD is accurate beside the largest entries only, so lines in very different units are scaled. That changes no
// solution as long as the rank is full, and only the short lines are scaled.
template <Scalar T>
Reason Solver<T>::svd() {
  Graph& graph = call_->graph();
  const SolveOptions& options = problem_.options;
  const SvdSettings settings =
      choose_svd_settings(*call_, problem_.a.shape(), problem_.wanted, sizeof(T), options.tile, options.grid);
  const double tolerance =
      options.rank_tolerance.value_or(rank_tolerance(system_->shape(), type_of<T>, Precision::full));
  const auto decompose = [&](const Tiled<T>& a, const Equilibration& scaling) {
    const Tiled<T> w = allocate<T>(graph, system_->shape(), settings.layout.distribution);
    copy(graph, a, w, transform_of(settings.op));
    scale(graph, w, scaling.rows, scaling.cols);
    call_->expect_work<T>(flops::svd(w.shape(), settings.triangle.has_value(), w.cols(), w.cols()));
    return std::make_shared<const PseudoInverse<T>>(*call_, w, largest_parts(graph, w, Axis::columns), settings,
                                                    tolerance);
  };

  const Index n = system_->shape().cols;
  const bool even =
      !far_apart(normalising(largest_parts(graph, problem_.a, Axis::rows))) && !far_apart(normalising(problem_.sizes));
  Equilibration scaling;
  std::shared_ptr<const PseudoInverse<T>> inverse;
  if (even || options.rank_tolerance) {
    inverse = decompose(problem_.a, {});
    if (inverse->rank() < n) truncated_svd_ = solve_truncated(graph, *inverse, problem_);
  }
  if (!inverse || (!truncated_svd_ && system_->is_rescaled())) {
    scaling =
        system_->is_square() ? system_->equilibration() : Equilibration{{}, normalising(system_->column_sizes()), {}};
    inverse = decompose(system_->a(), scaling);
  }
  if (inverse->rank() < n) return fmt::format("it found the rank {}", inverse->rank());
  return evidence_->test_and_refine(factorizer_->svd(inverse, scaling));
}

#define INSTANTIATE(T) template class Solver<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
