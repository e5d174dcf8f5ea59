// The routines of <tegula/eigh.hpp>.
#include <tegula/eigh.hpp>

#include "algorithms/api/elimination_state.hpp"
#include "algorithms/eigh/generalized.hpp"
#include "algorithms/eigh/graded.hpp"
#include "algorithms/eigh/options.hpp"
#include "algorithms/eigh/solvers.hpp"
#include "algorithms/parts/diagonal.hpp"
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

/// A checked Hermitian matrix, to be worked in. An upper triangle is turned, and so copied.
template <Scalar T>
LowerTriangle<T> lower_triangle(Call& call, std::string_view name, Input<T> a, bool spare,
                                const Distribution& distribution, const EighOptions& options) {
  if (options.check_hermitian) {
    expect_hermitian(call, readable<T>(call, a.region), name);
    call.graph().return_borrowed();
  }
  const bool upper = options.uplo == Uplo::upper;
  a.expendable = a.expendable && !spare;
  const Tiled<T> work = working_matrix(call, a, distribution, upper ? Op::adjoint : Op::none, triangle(Uplo::lower));
  return {work, check_input(call, work, {name, upper}, triangle(Uplo::lower))};
}

/// The factors of B, if there is one, once they are known to be of use.
template <Scalar T>
std::optional<CholeskyFactor<T>> factors_of(Call& call, const Metric<T>& b, bool spare,
                                            const Distribution& distribution, const EighOptions& options) {
  call.factored = "B";
  if (const auto* given = std::get_if<Cholesky<T>>(&b)) {
    given->state().expect_sound(call);
    return given->state().cholesky();
  }
  const auto* matrix = std::get_if<Input<T>>(&b);
  if (matrix == nullptr) return std::nullopt;
  const Tiled<T> work = lower_triangle(call, "B", *matrix, spare, distribution, options).entries;
  call.stage("cholesky");
  const Equilibration scaling =
      equilibrate_hermitian(call.graph(), work, diagonal(call.graph(), work).get(), triangle(Uplo::lower));
  auto factors = PendingCholesky<T>(call.graph(), Uplo::lower, work, Precision::full).get(call, scaling);
  factors.expect_sound(call, factors.examine(call.graph()),
                       singular_tolerance(work.rows(), type_of<T>, Precision::full));
  matrix->consume();
  return factors;
}

}  // namespace

template <Scalar T>
Eigh<T> eigh(const Input<T>& a, const Metric<T>& b, const View<T>* out, const EighOptions& options) {
  const bool with_vectors = options.vectors != Vectors::none;
  if (!with_vectors) out = nullptr;
  const auto* matrix_b = std::get_if<Input<T>>(&b);
  const Region* region_b = matrix_b != nullptr ? &matrix_b->region : nullptr;
  if (const auto* given = std::get_if<Cholesky<T>>(&b)) region_b = given->state().operand().region;
  Call call("eigh", {{"A", &a.region}, {"B", region_b}, {"X", region_of(out), true}},
            digest_of(options).add(a.expendable, b.index(), matrix_b != nullptr && matrix_b->expendable));
  Graph& graph = call.graph();

  const Index n = a.region.rows;
  call.expect_shape("A", a.region, {n, n});
  if (region_b != nullptr) call.expect_shape("B", *region_b, {n, n});
  Range places = candidates(call, options, n);
  if (out != nullptr) call.expect_shape("X", out->region(), {n, std::max(out->cols(), places.size())});
  check_placement(call, options.placement);
  const bool jacobi = asks_for_jacobi(call, options);
  const Distribution wanted = wanted_distribution(a.region, options.tile, options.grid);
  const Distribution distribution = complete<T>(call, wanted, {n, n});

  const Index vector_count = with_vectors ? places.size() : 0;
  const double for_b = region_b == nullptr ? 0 : (4 * flops::cholesky(n)) + (flops::product(n, n, vector_count) / 2);
  if (!jacobi) call.expect_work<T>(flops::eigh(n, vector_count) + for_b);

  const bool shared = overlap(call, &a.region, region_b);
  auto [work, sizes] = lower_triangle(call, "A", a, shared, distribution, options);
  const std::optional<CholeskyFactor<T>> metric = factors_of(call, b, shared, distribution, options);
  a.consume();
  const auto no_vectors = [&] { return Matrix<T>(own(allocate<T>(graph, {n, 0}, distribution).tiles())); };
  std::string method = jacobi ? "jacobi" : "two-stage";
  const auto finish = [&] { return call.finish(method, distribution); };
  if (places.size() == 0) return {{{}, places.begin, finish()}, no_vectors()};

  const CholeskyFactor<T>* const factors = metric ? &*metric : nullptr;
  if (metric) call.stage("standard form");
  const int balancing = metric ? equilibrate_like(graph, work, sizes, *metric) : 0;
  std::optional<Grading<T>> grading;
  if (options.method == EighMethod::automatic && !jacobi) grading = find_grading(graph, work, sizes, factors);
  if (grading) method = "graded";
  int exponent = balancing;
  if (metric) {
    exponent += reduce_to_standard(graph, work, sizes, *metric);
    sizes = check_result(call, work, "the standard form", triangle(Uplo::lower));
  }
  exponent += scale_into_range(graph, work, sizes, triangle(Uplo::lower));

  const StandardProblem<T> problem{work, exponent, places, distribution};
  const auto solve_by = [&](auto solver) -> Eigh<T> {
    if (const auto* range = std::get_if<ValueRange>(&options.subset)) {
      const auto up_to = [&](double end) {
        return std::ranges::count_if(solver.values(), [&](double x) { return x <= end && end != -HUGE_VAL; });
      };
      places = {up_to(range->lower), up_to(range->upper)};
      solver.narrow(places);
    }
    check_values<T>(call, solver.values());

    Matrix<T> vectors = no_vectors();
    if (with_vectors && places.size() > 0) {
      vectors = produce_beside<T>(call, problem.a, places.size(), out, wanted, [&](const Tiled<T>& x) {
        solver.form(call, x);
        if (!metric) return;
        if (!grading) recover_vectors(call, *metric, x);
        scale(graph, x, metric->scaling().rows, {});
        check_result(call, x, "a vector");
      });
    }
    Report report = finish();
    report.sweeps = solver.sweeps();
    return {{solver.values(), places.begin, std::move(report)}, std::move(vectors)};
  };
  if (grading) return solve_by(GradedEigh<T>(call, problem, *grading, balancing, factors, options));
  return jacobi ? solve_by(JacobiEigh<T>(call, problem, options)) : solve_by(TwoStageEigh<T>(call, problem, options));
}

#define INSTANTIATE(T) template Eigh<T> eigh<T>(const Input<T>&, const Metric<T>&, const View<T>*, const EighOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
