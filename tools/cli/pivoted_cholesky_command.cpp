// tegula pivoted-cholesky
#include <span>
#include <utility>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/hermitian.hpp"
#include "tools/cli/residuals.hpp"

namespace tegula::cli {
namespace {

/// |A[perm, perm] - L L^H| / (n |A| eps), or with a tolerance in place of eps.
template <Scalar T>
Residual remainder(Matrix<T> a, const PivotedCholesky<T>& f, const Arguments& args) {
  make_hermitian(a, args.uplo.value_or(Uplo::lower));
  permute_rows(a, f.permutation());
  Residual residual = reconstruction(std::move(a), f.permutation(), f.factor(), adjoint(f.factor()));
  residual.ratio /= std::max(1.0, args.rank_tolerance.value_or(0) / rounding<T>(1));
  return residual;
}

template <Scalar T>
void run_pivoted_cholesky_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  const PivotedCholeskyOptions options{args.uplo.value_or(Uplo::lower), args.rank_tolerance, args.distribution.tile,
                                       args.distribution.grid, !args.uplo};
  Summary summary{.routine = "pivoted-cholesky", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  const PivotedCholesky<T> f = suggesting_uplo(
      [&] { return args.check ? pivoted_cholesky(a, options) : pivoted_cholesky(std::exchange(a, {}), options); });
  summary.report = f.report();
  summary.rank = f.rank();

  if (args.l) write(f.factor(), *args.l);
  if (args.perm) write(context, f.permutation(), *args.perm);
  if (!args.l && !args.perm && !args.json) {
    for (const Index row : std::span(f.permutation()).first(static_cast<std::size_t>(f.rank())))
      launch.print(fmt::format("{}\n", row));
  }
  if (args.check) summary.residuals = {remainder(std::move(a), f, args)};
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_pivoted_cholesky(const Launch& launch, const Context& context, const Arguments& args) {
  with_type(args.type.value_or(inspect_matrix(launch, context, args.a).type),
            [&]<Scalar T>() { run_pivoted_cholesky_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
