#include "algorithms/solve/mixed.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "algorithms/basic/converted.hpp"
#include "algorithms/basic/diagonal.hpp"
#include "algorithms/basic/effort.hpp"
#include "algorithms/basic/generators.hpp"
#include "algorithms/basic/products.hpp"
#include "algorithms/basic/range.hpp"
#include "algorithms/basic/tuning.hpp"
#include "algorithms/elimination/triangles.hpp"
#include "algorithms/solve/hermitian.hpp"

namespace tegula::detail {
namespace {

/// A step must halve the backward error, and after this many a factorization in double would have been cheaper.
constexpr int most_refinements = 30;

template <Scalar T>
Triangles<Single<T>> factor_in_single(Call& call, const Tiled<T>& a, const Sizes& sizes, bool hermitian,
                                      Precision precision) {
  using Low = Triangles<Single<T>>;
  Graph& graph = call.graph();
  if (hermitian) {
    try {
      return Low::by_cholesky(call, Uplo::lower, converted<Single<T>>(graph, a), {{}, {}, sizes}, precision);
    } catch (const NotPositiveDefinite&) {  // NOLINT(bugprone-empty-catch): LU may still do.
    }
  }
  return Low::by_lu(call, converted<Single<T>>(graph, a), {{}, {}, sizes}, {precision});
}

/// R -= A X
template <Scalar T>
void subtract_product(Graph& graph, const Tiled<T>& a, const Tiled<T>& x, const Tiled<T>& r) {
  const Index chains = tuning::residual_chains(a.rows(), a.distribution());
  for (const Range k : even_cuts({0, a.cols()}, (a.cols() + chains - 1) / chains)) {
    const Tiled<T> sum = k.begin == 0 ? r : allocate<T>(graph, r.tiling());
    multiply<T>(graph, -1, {a.col_range(k.begin, k.end)}, {x.row_range(k.begin, k.end)}, k.begin == 0 ? 1 : 0, sum);
    if (k.begin > 0) add(graph, sum, r);
  }
}

/// Returns X, and leaves what it finds in `findings`.
template <Scalar T>
Tiled<T> refine(Graph& graph, const Tiled<T>& a, const Triangles<Single<T>>& factors, const Tiled<T>& b, Aim aim,
                Findings& findings) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const double enough = std::max(2.0, std::sqrt(static_cast<double>(a.rows()))) * epsilon;
  const double direct = std::clamp(static_cast<double>(a.rows()) / 1000, 0.5, 8.0) * epsilon;  // Under what LU leaves.
  const double goal = aim == Aim::enough ? enough : direct;
  const auto norms_of = [&](const Tiled<T>& y) { return Measurement(graph, y, Measure::euclidean, Lines::columns); };
  const Tiled<T> x = allocate<T>(graph, b.tiling());
  const Tiled<T> residual = clone(graph, b);
  fill(graph, x);
  Sizes residual_norms = norms_of(residual).get();
  double norm = 0;
  double gain = 0;  // Of the step before.

  for (double before = std::numeric_limits<double>::infinity();; ++findings.refinements) {
    const Exponents to_unit = normalising(residual_norms);
    scale(graph, residual, {}, to_unit);
    const Tiled<Single<T>> low = converted<Single<T>>(graph, residual);
    factors.substitute(graph, Op::none, low);
    const Tiled<T> correction = converted<T>(graph, low);
    scale(graph, correction, {}, -to_unit);
    add(graph, correction, x);
    copy(graph, b, residual);
    subtract_product(graph, a, x, residual);

    const Measurement solution = norms_of(x);
    const Measurement left = norms_of(residual);
    if (findings.refinements == 0) {
      const auto health = factors.examine(graph);
      norm = health.norm;
      findings.rcond = health.rcond;
    }
    residual_norms = left.get();
    double error = 0;
    for (auto r = residual_norms.begin(); const double size : solution.get()) {
      error = std::max(error, *r == 0 ? 0 : (std::isinf(size * norm) ? size * norm : *r / (size * norm)));
      ++r;
    }
    // Steps gain alike until only the rounding of the residual is left, which no further one removes.
    if (error <= goal || (error <= enough && before / error < gain / 8)) return x;
    if (!(error < before / 2) || findings.refinements == most_refinements) {
      if (!(error <= enough))
        findings.fallback = fmt::format("the refinement of mixed stalled at a backward error of {:.2g}", error);
      return x;
    }
    gain = findings.refinements == 0 ? 0 : before / error;
    before = error;
  }
}

}  // namespace

// A random right-hand side is refined with the others. They might lie in the range of a singular matrix; it does not.
template <Scalar T>
Findings solve_mixed(Call& call, const Tiled<T>& a, const Sizes& sizes, const Tiled<T>& b, Precision precision,
                     Aim aim) {
  Graph& graph = call.graph();
  Findings findings{a.rows()};
  if (a.empty()) return findings;

  const std::vector<T> entries = diagonal(graph, a);
  const bool hermitian = may_be_definite(graph, a, entries);
  call.expect_work<T>((hermitian ? 1 : 2) * effort::cholesky(a.rows()));
  Tiled<T> scaled = a;
  Balance scaling{{}, {}, sizes};
  if (const std::optional<Sizes> row_sizes = rows_unless_even<Single<T>>(graph, a, sizes)) {
    scaled = clone(graph, a);
    scaling =
        hermitian ? balance_hermitian<T>(graph, scaled, entries, {}) : equilibrate(graph, scaled, *row_sizes, sizes);
  }

  try {
    const auto factors = factor_in_single(call, scaled, scaling.sizes, hermitian, precision);
    const Tiled<T> sides = allocate_beside(graph, a, b.cols() + 1);
    copy(graph, b, sides.col_range(0, b.cols()));
    const Exponents undo = scale_equations(graph, sides.col_range(0, b.cols()), scaling.rows);
    generate(graph, sides.col_range(b.cols(), sides.cols()), uniform<T>(scramble(2)));
    const Tiled<T> x = refine(graph, scaled, factors, sides, aim, findings);
    if (!findings.fallback.empty()) return findings;
    copy(graph, x.col_range(0, b.cols()), b);
    scale(graph, b, scaling.cols, undo);
  } catch (const NumericalError&) {
    findings.fallback = "mixed could not factor the matrix in single precision";
  }
  return findings;
}

template Findings solve_mixed(Call&, const Tiled<double>&, const Sizes&, const Tiled<double>&, Precision, Aim);
template Findings solve_mixed(Call&, const Tiled<std::complex<double>>&, const Sizes&,
                              const Tiled<std::complex<double>>&, Precision, Aim);

}  // namespace tegula::detail
