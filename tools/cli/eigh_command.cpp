// tegula eigh
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/hermitian.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/spectrum.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

/// A and B are given up unless the check needs them.
template <Scalar T>
Eigh<T> eigh_as_asked(Matrix<T>& a, Matrix<T>& b, const Matrix<T>& start, const Arguments& args) {
  EighOptions options = eigh_options(args);
  options.start = start;
  return suggesting_uplo([&] {
    if (!is_generalized(args)) return args.check ? eigh(a, options) : eigh(std::move(a), options);
    return args.check ? eigh(a, b, options) : eigh(std::move(a), std::move(b), options);
  });
}

/// |A X - X diag(values)| / (n |A| eps), and the orthogonality of X.
template <Scalar T>
std::vector<Residual> standard_residuals(Matrix<T> a, const std::vector<Real<T>>& values, const Matrix<T>& x,
                                         const Arguments& args) {
  Scaling uniform = no_scaling(a);
  const int exponent = normalize(a, uniform);
  a = scaled(std::move(a), uniform);
  const double error = mismatch(Op::none, a, x, redistribute(x, x.distribution()), scaled(values, exponent));
  return {{"residual", ratio(error, one_norm(a) * allowance<T>(a.rows(), args))}, orthogonality(x)};
}

/// |A X - B X diag(values)| / (n (|A| + |B| max|values|) c eps) and |I - X^H B X| / (n |B| c^2 eps), where c is the
/// length of the longest vector. The units are those that give B a diagonal of about one. If directions have been left
/// out, only the part X^H R / c of that residual R must be small.
template <Scalar T>
std::vector<Residual> generalized_residuals(Matrix<T> a, Matrix<T> b, std::vector<Real<T>> values, Matrix<T> x,
                                            bool truncated, const Arguments& args) {
  const Scaling of_b = symmetric_equilibration(b);
  Scaling of_a = of_b;
  values = scaled(std::move(values), normalize(a, of_a));
  Scaling of_x = no_scaling(x);
  std::ranges::transform(of_b.rows, of_x.rows.begin(), std::negate{});
  a = scaled(std::move(a), of_a);
  b = scaled(std::move(b), of_b);
  x = scaled(std::move(x), of_x);

  const double norm_b = one_norm(b);
  const double largest = values.empty() ? 0 : std::max(-values.front(), values.back());
  const double length = std::sqrt(norm(multiply(x, x, {.op_a = Op::adjoint}), Norm::max));
  Matrix<T> bx = multiply(b, x);
  const double skew = distance_from_identity(x, bx);
  scale_columns(bx, values);
  multiply(T{1}, a, x, T{-1}, bx.view());
  const double error = truncated ? ratio(one_norm(multiply(x, bx, {.op_a = Op::adjoint})), length) : one_norm(bx);
  return {{"residual", ratio(error, (one_norm(a) + (norm_b * largest)) * length * allowance<T>(a.rows(), args))},
          {"orthogonality", ratio(skew, norm_b * length * length * rounding<T>(a.rows()))}};
}

template <Scalar T>
std::vector<Residual> eigh_residuals(Matrix<T> a, Matrix<T> b, Eigh<T> result, const Arguments& args) {
  const Uplo uplo = args.uplo.value_or(Uplo::lower);
  make_hermitian(a, uplo);
  if (!is_generalized(args)) return standard_residuals(std::move(a), result.values(), result.vectors(), args);
  make_hermitian(b, uplo);
  std::vector<Real<T>> values = result.values();
  const bool truncated = result.pairs() < a.rows();
  return generalized_residuals(std::move(a), std::move(b), std::move(values), std::move(result).vectors(), truncated,
                               args);
}

template <Scalar T>
void run_eigh_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  Matrix<T> b = is_generalized(args) ? read<T>(context, args.b, args.distribution) : Matrix<T>();
  Summary summary{.routine = "eigh", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  Eigh<T> result = eigh_as_asked(a, b, read_start<T>(launch, context, args), args);
  summary.report = result.report();
  summary.count = std::ssize(result.values());
  summary.first = result.first();
  if (args.b_tolerance) summary.pairs = result.pairs();
  if (result.pairs() < summary.rows) {
    launch.say(fmt::format("note: B is under the tolerance in {} of its {} directions, so {} pairs remain",
                           summary.rows - result.pairs(), summary.rows, result.pairs()));
  }

  if (args.vectors) write(result.vectors(), *args.vectors);
  put_values(launch, context, args, result.values(), args.vectors.has_value());
  if (args.check) summary.residuals = eigh_residuals(std::move(a), std::move(b), std::move(result), args);
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_eigh(const Launch& launch, const Context& context, const Arguments& args) {
  const FileInfo a = inspect_input(launch, context, args.a);
  if (a.count) return run_on_batch(launch, context, args, a);
  const FileInfo b = is_generalized(args) ? inspect_input(launch, context, args.b) : a;
  if (a.rows != a.cols) {
    throw InvalidArgument(fmt::format("A must be square, but {} is {} x {}", args.a.string(), a.rows, a.cols));
  }
  if (b.rows != a.rows || b.cols != a.cols) {
    throw InvalidArgument(
        fmt::format("B must be {0} x {0} like A, but {1} is {2} x {3}", a.rows, args.b.string(), b.rows, b.cols));
  }
  with_type(args.type.value_or(common_type(a.type, b.type)),
            [&]<Scalar T>() { run_eigh_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
