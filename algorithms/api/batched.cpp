// The routines of <tegula/batched.hpp>.
#include <numbers>

#include "algorithms/batched/tuning.hpp"
#include "algorithms/batched/work.hpp"
#include "algorithms/eigh/options.hpp"
#include "algorithms/jacobi/stopping.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/solve/condition.hpp"
#include "algorithms/svd/options.hpp"
#include "algorithms/two_stage/tridiagonal_solver.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Settles the method of eigh or an SVD, and names it.
template <Scalar T, class Options>
std::string choose_method(const Call& call, const Options& options, double roundings, SmallJob& job) {
  if (options.method == decltype(options.method)::two_stage || options.method == decltype(options.method)::krylov)
    call.refuse("a batch is not cut into tiles, so its method is auto or jacobi");
  check_placement(call, options.placement);
  if (!asks_for_jacobi(call, options)) job.way = tuning::fastest_way<T>(call.schedule(), job);
  job.stopping = stopping_of<T>(options.jacobi, roundings);
  if (job.by_jacobi()) return "jacobi";
  return job.way == SmallJob::Way::by_lapack ? "divide-and-conquer" : "qr-iteration";
}

}  // namespace

template <Scalar T>
BatchResults<T> eigh(const Stack& a, const Stack* vectors, const EighOptions& options) {
  if (options.vectors == Vectors::none) vectors = nullptr;
  Call call("eigh", {{"A", &a.entries}, {"X", region_of(vectors), true}},
            digest_of(options).add(digest_of(&a), digest_of(vectors)));
  const Index n = a.rows;
  expect_stack(call, "A", a, a.count(), {n, n});
  if (std::holds_alternative<ValueRange>(options.subset))
    call.refuse("the matrices of a batch all give the same number of values, so its subset is a range of indices");
  if (options.b_tolerance) call.refuse("a b_tolerance needs the matrix B");
  const Range places = candidates(call, options, n);

  BatchWork<T> work(call, a, options.tile, options.grid);
  SmallJob job{.routine = SmallJob::Routine::eigh,
               .a = options.uplo == Uplo::lower ? placing_of(a) : placing_of(a).adjoint(),
               .x = work.output("X", vectors, {n, options.vectors == Vectors::none ? 0 : places.size()}),
               .first = static_cast<int>(places.begin),
               .values = static_cast<int>(places.size()),
               .check_hermitian = options.check_hermitian};
  const std::string method = choose_method<T>(call, options, 1, job);
  return work.run(job, method);
}

template <Scalar T>
BatchResults<T> svd(const Stack& a, const Stack* u, const Stack* vh, const SvdOptions& options) {
  if (options.u == Vectors::none) u = nullptr;
  if (options.vh == Vectors::none) vh = nullptr;
  Call call("svd", {{"A", &a.entries}, {"U", region_of(u), true}, {"Vh", region_of(vh), true}},
            digest_of(options).add(digest_of(&a), digest_of(u), digest_of(vh)));
  const SvdShapes shapes = shapes_of(call, options, {a.rows, a.cols});
  if (overlap(call, region_of(u), region_of(vh))) call.refuse("U and Vh overlap");

  BatchWork<T> work(call, a, options.tile, options.grid);
  const bool wide = a.rows < a.cols;
  SmallJob job{.routine = SmallJob::Routine::svd,
               .a = wide ? placing_of(a).adjoint() : placing_of(a),
               .x = work.output("U", u, shapes.u),
               .y = work.output("Vh", vh, shapes.vh).adjoint(),
               .values = static_cast<int>(shapes.count)};
  if (wide) std::swap(job.x, job.y);
  // The tolerance is above the rounding errors of a product of two columns.
  const std::string method = choose_method<T>(call, options, 2 + std::sqrt(job.a.rows), job);
  return work.run(job, method, nullptr, wide);
}

template <Scalar T>
BatchResults<T> qr(const Stack& a, const Stack* q, const Stack* r, const BatchQrOptions& options) {
  if (options.q == Vectors::none) q = nullptr;
  Call call("qr", {{"A", &a.entries}, {"Q", region_of(q), true}, {"R", region_of(r), true}},
            Digest().add(options.q, options.tile, options.grid, digest_of(&a), digest_of(q), digest_of(r)));
  if (overlap(call, region_of(q), region_of(r))) call.refuse("Q and R overlap");
  const Index inner = options.q == Vectors::full ? a.rows : std::min(a.rows, a.cols);

  BatchWork<T> work(call, a, options.tile, options.grid);
  SmallJob job{.routine = SmallJob::Routine::qr,
               .a = placing_of(a),
               .x = work.output("Q", q, {a.rows, options.q == Vectors::none ? 0 : inner}),
               .y = work.output("R", r, {inner, a.cols})};
  job.way = tuning::fastest_way<T>(call.schedule(), job);
  return work.run(job, "householder");
}

template <Scalar T>
BatchResults<T> solve(const Stack& a, const Stack& b, const Stack* x, const SolveOptions& options) {
  Call call("solve", {{"A", &a.entries}, {"B", &b.entries}, {"X", region_of(x), true}},
            Digest().add(options.method, options.tile, options.grid, options.rank_tolerance, options.refine,
                         digest_of(&a), digest_of(&b), digest_of(x)));
  expect_stack(call, "B", b, a.count(), {a.rows, b.cols});
  if (options.method != SolveMethod::automatic && options.method != SolveMethod::qr)
    call.refuse("the method of a batch is auto or qr");
  check_tolerance(call, options.rank_tolerance);

  BatchWork<T> work(call, a, options.tile, options.grid);
  const bool wide = a.rows < a.cols;
  SmallJob job{.routine = SmallJob::Routine::solve,
               .a = wide ? placing_of(a).adjoint() : placing_of(a),
               .b = placing_of(b),
               .x = work.output("X", x, {a.cols, b.cols}),
               .values = SmallJob::solve_values,
               .least_rcond = options.rank_tolerance.value_or(-1),
               .refine = options.refine};
  job.way = tuning::fastest_way<T>(call.schedule(), job);
  return work.run(job, "qr", &b);
}

template <Scalar T>
BatchResults<T> cholesky(const Stack& a, const Stack* factor, const CholeskyOptions& options) {
  Call call("cholesky", {{"A", &a.entries}, {"the factor", region_of(factor), true}},
            Digest().add(options.uplo, options.tile, options.grid, digest_of(&a), digest_of(factor)));
  expect_stack(call, "A", a, a.count(), {a.rows, a.rows});

  BatchWork<T> work(call, a, options.tile, options.grid);
  const auto as_lower = [&](Placing placing) { return options.uplo == Uplo::lower ? placing : placing.adjoint(); };
  SmallJob job{.routine = SmallJob::Routine::cholesky,
               .a = as_lower(placing_of(a)),
               .x = as_lower(work.output("the factor", factor, {a.rows, a.rows}))};
  job.way = tuning::fastest_way<T>(call.schedule(), job);
  return work.run(job, "cholesky");
}

template <Scalar T>
BatchDeterminants<T> log_determinant(const Stack& a, const DeterminantOptions& options) {
  Call call("log_determinant", {{"A", &a.entries}}, Digest().add(options.tile, options.grid, digest_of(&a)));
  expect_stack(call, "A", a, a.count(), {a.rows, a.rows});

  BatchWork<T> work(call, a, options.tile, options.grid);
  SmallJob job{.routine = SmallJob::Routine::determinant, .a = placing_of(a), .values = SmallJob::determinant_values};
  job.way = tuning::fastest_way<T>(call.schedule(), job);
  BatchResults<T> found = work.run(job, "lu");
  std::vector<LogDeterminant<T>> values;
  values.reserve(found.info.statuses().size());
  for (auto at = found.values.begin(); at != found.values.end(); at += job.values) {
    const T fraction = from_parts<T>(at[SmallJob::real_fraction], at[SmallJob::imaginary_fraction]);
    const Real<T> modulus = std::abs(fraction);
    values.push_back({modulus == 0 ? T{} : fraction / modulus,
                      std::log(double{modulus}) + (at[SmallJob::binary_exponent] * std::numbers::ln2)});
  }
  return {std::move(found.info), std::move(values)};
}

#define INSTANTIATE(T)                                                                              \
  template BatchResults<T> eigh<T>(const Stack&, const Stack*, const EighOptions&);                 \
  template BatchResults<T> svd<T>(const Stack&, const Stack*, const Stack*, const SvdOptions&);     \
  template BatchResults<T> qr<T>(const Stack&, const Stack*, const Stack*, const BatchQrOptions&);  \
  template BatchResults<T> solve<T>(const Stack&, const Stack&, const Stack*, const SolveOptions&); \
  template BatchResults<T> cholesky<T>(const Stack&, const Stack*, const CholeskyOptions&);         \
  template BatchDeterminants<T> log_determinant<T>(const Stack&, const DeterminantOptions&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
