// tegula polar
#include <utility>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"

namespace tegula::cli {
namespace {

template <Scalar T>
std::vector<Residual> polar_residuals(Matrix<T> a, Polar<T> factors, Side side) {
  const Residual skew = orthogonality(a.rows() >= a.cols() ? redistribute(factors.u(), {}) : adjoint(factors.u()));
  if (side == Side::right) return {reconstruction(std::move(a), {}, factors.u(), redistribute(factors.h(), {})), skew};
  const Matrix<T> turned = adjoint(factors.u());
  return {reconstruction(adjoint(a), {}, turned, std::move(factors).h()), skew};
}

template <Scalar T>
void run_polar_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  Summary summary{.routine = "polar", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  const PolarOptions options{args.side, args.distribution.tile, args.distribution.grid};
  Polar<T> factors = args.check ? polar(a, options) : polar(std::exchange(a, {}), options);
  summary.report = factors.report();

  if (args.u) write(factors.u(), *args.u);
  if (args.h) write(factors.h(), *args.h);
  if (!args.u && !args.h && !args.json) print_matrix(launch, factors.u());
  if (args.check) summary.residuals = polar_residuals(std::move(a), std::move(factors), args.side);
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_polar(const Launch& launch, const Context& context, const Arguments& args) {
  with_type(args.type.value_or(inspect_matrix(launch, context, args.a).type),
            [&]<Scalar T>() { run_polar_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
