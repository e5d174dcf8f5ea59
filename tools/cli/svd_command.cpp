// tegula svd
#include <algorithm>
#include <utility>
#include <vector>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/spectrum.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

/// |A - U S V^H| / (max(m, n) |A| eps), or for only some triplets the same of the larger of |A V - U S| and
/// |A^H U - V S|. Then the orthogonality of the worse basis.
template <Scalar T>
std::vector<Residual> svd_residuals(Matrix<T> a, const Svd<T>& result, const Arguments& args) {
  Scaling uniform = no_scaling(a);
  const std::vector<Real<T>> values = scaled(result.values(), normalize(a, uniform));
  a = scaled(std::move(a), uniform);
  const double explained = one_norm(a) * allowance<T>(std::max(a.rows(), a.cols()), args);

  Matrix<T> all_of_v(a.context(), a.cols(), result.vh().rows());
  copy(result.vh(), all_of_v.view(), Op::adjoint);
  const Residual skew = std::ranges::max(orthogonality(result.u()), orthogonality(all_of_v), {}, &Residual::ratio);
  const auto leading = [&](const Matrix<T>& basis) {
    return redistribute(basis.block(0, 0, basis.rows(), std::ssize(values)), {});
  };
  Matrix<T> u = leading(result.u());
  Matrix<T> v = leading(all_of_v);

  if (std::ssize(values) < std::min(a.rows(), a.cols())) {
    const double left = mismatch(Op::none, a, v, leading(u), values);
    const double right = mismatch(Op::adjoint, a, u, std::move(v), values);
    return {{"residual", ratio(std::max(left, right), explained)}, skew};
  }
  scale_columns(u, values);
  multiply(T{-1}, u, v, T{1}, a.view(), {.op_b = Op::adjoint});
  return {{"reconstruction", ratio(one_norm(a), explained)}, skew};
}

template <Scalar T>
void run_svd_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  Summary summary{.routine = "svd", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  SvdOptions options = svd_options(args);
  options.start = read_start<T>(launch, context, args);
  const Svd<T> result = args.check ? svd(a, options) : svd(std::exchange(a, {}), options);
  summary.report = result.report();
  summary.count = std::ssize(result.values());

  if (args.u) write(result.u(), *args.u);
  if (args.vh) write(result.vh(), *args.vh);
  put_values(launch, context, args, result.values(), args.u || args.vh);
  if (args.check) summary.residuals = svd_residuals(std::move(a), result, args);
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_svd(const Launch& launch, const Context& context, const Arguments& args) {
  const FileInfo a = inspect_input(launch, context, args.a);
  if (a.count) return run_on_batch(launch, context, args, a);
  with_type(args.type.value_or(a.type), [&]<Scalar T>() { run_svd_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
