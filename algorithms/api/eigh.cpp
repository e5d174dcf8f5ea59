// The routines of <tegula/eigh.hpp>.
#include <tegula/eigh.hpp>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/api/real_arithmetic.hpp"
#include "algorithms/eigh/extreme_pairs.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/eigh/graded.hpp"
#include "algorithms/eigh/options.hpp"
#include "algorithms/eigh/solvers.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/asymmetry.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
struct LowerTriangle {
  Tiled<T> entries;
  Norms sizes;
};

/// One call, from its checked arguments to its result.
template <Scalar T>
class EighCall {
 public:
  EighCall(Call& call, const Input<T>& a, const Metric<T>& b, const View<T>* out, const EighOptions& options)
      : call_(&call),
        a_(&a),
        b_(&b),
        out_(out),
        options_(&options),
        n_(a.region.rows),
        pairs_(n_),
        places_(candidates(call, options, n_)),
        jacobi_(asks_for_jacobi(call, options)),
        wanted_(wanted_distribution(a.region, options.tile, options.grid)),
        distribution_(complete<T>(call, wanted_, {n_, n_})),
        krylov_(call, options, n_, places_, b.index() != 0) {
    if (out != nullptr) call.expect_shape("X", out->region(), {n_, std::max(out->cols(), places_.size())});
  }

  /// `shared` says whether A and B may share memory.
  Eigh<T> run(bool shared) {
    Graph& graph = call_->graph();
    if constexpr (is_complex<T>) {
      if (auto result = in_real_arithmetic()) return std::move(*result);
    }
    expect_work();
    if (options_->check_hermitian) check_hermitian();
    if (b_->index() == 0 && krylov_.is_worth_trying() && krylov_.solve(a_->region)) {
      a_->consume();
      return result_of(krylov_, "krylov", allocate<T>(graph, {n_, 1}, distribution_));
    }
    auto [work, sizes] = lower_triangle("A", *a_, shared);
    orthogonalize(shared);
    a_->consume();
    if (places_.size() == 0) return {{{}, places_.begin, pairs_, finish(direct_method())}, no_vectors()};

    const Orthogonalizer<T>* const b = metric_ ? &*metric_ : nullptr;
    const int balancing = b != nullptr ? equilibrate_like(graph, work, sizes, b->exponents()) : 0;
    std::optional<Grading<T>> grading;
    if (options_->method == EighMethod::automatic && !jacobi_) grading = find_grading(graph, work, sizes, b);
    if (b != nullptr && b->cholesky() != nullptr && !grading && krylov_.is_worth_trying() &&
        krylov_.solve(work, sizes, balancing, *b->cholesky()))
      return result_of(krylov_, "krylov", work);
    if (krylov_.steps() > 0) expect_work();

    const StandardProblem<T> problem = standard_problem(work, sizes, balancing);
    if (grading) return result_of(GradedEigh<T>(*call_, problem, *grading, balancing, b, *options_), "graded", work);
    if (jacobi_) return result_of(JacobiEigh<T>(*call_, problem, *options_), direct_method(), work);
    return result_of(TwoStageEigh<T>(*call_, problem, *options_), direct_method(), work);
  }

 private:
  [[nodiscard]] bool with_vectors() const { return options_->vectors != Vectors::none; }
  [[nodiscard]] const char* direct_method() const { return jacobi_ ? "jacobi" : "two-stage"; }

  std::optional<Eigh<T>> in_real_arithmetic()
    requires is_complex<T>
  {
    using R = Real<T>;
    const auto* b = std::get_if<Input<T>>(b_);
    if (!may_go_real({n_, n_}) || std::holds_alternative<Cholesky<T>>(*b_)) return std::nullopt;
    const Part part = options_->check_hermitian ? Part{} : triangle(options_->uplo);
    auto copies = real_operands<R>(
        *call_, {{&a_->region, part}, {b != nullptr ? &b->region : nullptr, part}, {options_->start.region(), {}}});
    if (!copies) return std::nullopt;
    EighOptions options = *options_;
    options.start = copies->back();
    const Metric<R> metric = b != nullptr ? Metric<R>(Input<R>(std::move(copies->at(1)))) : Metric<R>();
    const Eigh<R> real = EighCall<R>(*call_, std::move(copies->front()), metric, nullptr, options).run(false);
    a_->consume();
    if (b != nullptr) b->consume();
    Matrix<T> vectors = complex_result(*call_, real.vectors(), out_);
    return Eigh<T>({real.values(), real.first(), real.pairs(), call_->finish_again(real.report())}, std::move(vectors));
  }

  void expect_work() const {
    const Index count = with_vectors() ? places_.size() : 0;
    const double for_b = b_->index() == 0 ? 0 : (4 * flops::cholesky(n_)) + (flops::product(n_, n_, count) / 2);
    if (!jacobi_) call_->expect_work<T>(flops::eigh(n_, count) + for_b);
  }

  void check_hermitian() const {
    expect_hermitian<T>(*call_, a_->region, "A");
    if (const auto* b = std::get_if<Input<T>>(b_)) expect_hermitian<T>(*call_, b->region, "B");
  }

  /// A checked Hermitian matrix, to be worked in. An upper triangle is turned, and so copied.
  [[nodiscard]] LowerTriangle<T> lower_triangle(std::string_view name, Input<T> a, bool spare) const {
    const bool upper = options_->uplo == Uplo::upper;
    a.expendable = a.expendable && !spare;
    const Tiled<T> work =
        working_matrix(*call_, a, distribution_, upper ? Op::adjoint : Op::none, triangle(Uplo::lower));
    return {work, check_input(*call_, work, {name, upper}, triangle(Uplo::lower))};
  }

  void orthogonalize(bool spare) {
    call_->factored = "B";
    if (const auto* given = std::get_if<Cholesky<T>>(b_)) {
      given->state().expect_sound(*call_);
      metric_.emplace(given->state().cholesky());
    } else if (const auto* matrix = std::get_if<Input<T>>(b_)) {
      pairs_ = metric_.emplace(*call_, lower_triangle("B", *matrix, spare).entries, options_->b_tolerance).order();
      places_ = {std::min(places_.begin, pairs_), std::min(places_.end, pairs_)};
      matrix->consume();
    }
  }

  [[nodiscard]] StandardProblem<T> standard_problem(Tiled<T> a, Norms sizes, int exponent) const {
    if (metric_) {
      call_->stage("standard form");
      const auto [c, more] = metric_->standard_form(call_->graph(), a, sizes);
      a = c;
      exponent += more;
      sizes = check_result(*call_, a, "the standard form", triangle(Uplo::lower));
    }
    exponent += scale_into_range(call_->graph(), a, sizes, triangle(Uplo::lower));
    return {a, exponent, places_, distribution_};
  }

  /// The solver needs its vectors beside `like`.
  template <class Solver>
  Eigh<T> result_of(Solver&& solver, const char* method, const Tiled<T>& like) {  // NOLINT(*-missing-std-forward)
    const auto* range = std::get_if<ValueRange>(&options_->subset);
    if constexpr (requires { solver.narrow(places_); }) {
      if (range != nullptr) solver.narrow(places_ = places_within(*range, solver.values()));
    }
    check_values<T>(*call_, solver.values());

    const auto form = [&](const Tiled<T>& x) {
      if (metric_ && !std::same_as<Solver, GradedEigh<T>>) {
        metric_->recover_vectors(*call_, x, [&](const Tiled<T>& y) { solver.form(*call_, y); });
      } else {
        solver.form(*call_, x);
      }
      if (!metric_) return;
      scale(call_->graph(), x, metric_->exponents(), {});
      check_result(*call_, x, "a vector");
    };
    Matrix<T> vectors = with_vectors() && places_.size() > 0
                            ? produce_beside<T>(*call_, like, places_.size(), out_, wanted_, form)
                            : no_vectors();
    Report report = finish(method);
    report.sweeps = solver.sweeps();
    return {{solver.values(), places_.begin, pairs_, std::move(report)}, std::move(vectors)};
  }

  static Range places_within(ValueRange range, const std::vector<Real<T>>& values) {
    const auto up_to = [&](double end) {
      return std::ranges::count_if(values, [&](double x) { return x <= end && end != -HUGE_VAL; });
    };
    return {up_to(range.lower), up_to(range.upper)};
  }

  [[nodiscard]] Matrix<T> no_vectors() const {
    return Matrix<T>(own(allocate<T>(call_->graph(), {n_, 0}, distribution_).tiles()));
  }

  [[nodiscard]] Report finish(const char* method) const {
    Report report = call_->finish(method, distribution_);
    report.krylov_steps = krylov_.steps();
    return report;
  }

  Call* call_;
  const Input<T>* a_;
  const Metric<T>* b_;
  const View<T>* out_;
  const EighOptions* options_;
  Index n_;
  Index pairs_;
  Range places_;
  bool jacobi_;
  Distribution wanted_;
  Distribution distribution_;
  KrylovEigh<T> krylov_;
  std::optional<Orthogonalizer<T>> metric_;
};

}  // namespace

template <Scalar T>
Eigh<T> eigh(const Input<T>& a, const Metric<T>& b, const View<T>* out, const EighOptions& options) {
  if (options.vectors == Vectors::none) out = nullptr;
  const auto* matrix_b = std::get_if<Input<T>>(&b);
  const Region* region_b = matrix_b != nullptr ? &matrix_b->region : nullptr;
  if (const auto* given = std::get_if<Cholesky<T>>(&b)) region_b = given->state().operand().region;
  Call call("eigh", {{"A", &a.region}, {"B", region_b}, {"start", options.start.region()}, {"X", region_of(out), true}},
            digest_of(options).add(a.expendable, b.index(), matrix_b != nullptr && matrix_b->expendable));
  const Index n = a.region.rows;
  call.expect_shape("A", a.region, {n, n});
  if (region_b != nullptr) call.expect_shape("B", *region_b, {n, n});
  check_placement(call, options.placement);
  check_tolerance(call, options.b_tolerance, "b_tolerance");
  if (options.b_tolerance && matrix_b == nullptr) call.refuse("a b_tolerance needs the matrix B");
  return EighCall<T>(call, a, b, out, options).run(overlap(call, &a.region, region_b));
}

#define INSTANTIATE(T) template Eigh<T> eigh<T>(const Input<T>&, const Metric<T>&, const View<T>*, const EighOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
