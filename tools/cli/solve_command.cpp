// tegula solve
#include <fmt/core.h>

#include <utility>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

/// A is given up unless the check needs it.
template <Scalar T>
Solution<T> solve_as_asked(Matrix<T>& a, const Matrix<T>& b, const Arguments& args) {
  const SolveOptions options{
      .method = args.solve_method, .tile = args.distribution.tile, .grid = args.distribution.grid, .tf32 = args.tf32};
  return args.check ? solve(a, b, options) : solve(std::move(a), b, options);
}

template <Scalar T>
void run_as(const Launch& launch, const Context& context, const Arguments& args, const WriteOptions& x_options) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  Matrix<T> b = read<T>(context, args.b, args.distribution);
  Summary summary{.routine = "solve", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  Solution<T> solution = solve_as_asked(a, b, args);
  summary.report = solution.report();
  summary.solved = static_cast<const SolveInfo&>(solution);

  if (args.x) write(solution.x(), *args.x, x_options);
  if (!args.x && !args.json) print_matrix(launch, solution.x());
  if (args.check) summary.residuals = {solution_residual(std::move(a), std::move(solution).x(), std::move(b))};
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_solve(const Launch& launch, const Arguments& args) {
  check_outputs(launch, {args.x});
  const Context context = launch.context(args.context);
  const FileInfo a = inspect_input(launch, context, args.a);
  const FileInfo b = inspect_input(launch, context, args.b);
  if (a.rows != b.rows) {
    throw InvalidArgument(fmt::format("A and B must have the same number of rows, but {} is {} x {} and {} is {} x {}",
                                      args.a.string(), a.rows, a.cols, args.b.string(), b.rows, b.cols));
  }
  with_type(args.type.value_or(common_type(a.type, b.type)),
            [&]<Scalar T>() { run_as<T>(launch, context, args, {.vector = holds_vector(args.b, b)}); });
}

}  // namespace tegula::cli
