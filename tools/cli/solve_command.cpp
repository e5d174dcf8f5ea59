// tegula solve
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

/// Adds them to the summary, and says on stderr what the user may not expect.
void take_findings(const Launch& launch, const Arguments& args, const SolveInfo& info, Summary& summary) {
  summary.report = info.report();
  summary.rank = info.rank();
  summary.inertia = info.inertia();
  summary.rcond = info.rcond();
  summary.error_bound = info.error_bound();
  summary.backward_error = info.backward_error();
  if (args.solve_method == SolveMethod::mixed || info.refinements() > 0) summary.refinements = info.refinements();
  summary.fallback = info.fallback();

  if (!info.fallback().empty())
    launch.say(fmt::format("note: fell back to {}: {}", info.report().method, info.fallback()));
  if (const Index full = std::min(summary.rows, summary.cols); info.rank() < full) {
    launch.say(
        fmt::format("note: A has rank {}, not {}; X is the least-squares solution of least norm", info.rank(), full));
  }
}

template <Scalar T>
void run_as(const Launch& launch, const Context& context, const Arguments& args, const WriteOptions& x_options) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  const Matrix<T> b = read<T>(context, args.b, args.distribution);
  Summary summary{.routine = "solve", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  const SolveOptions options = solve_options(args);
  const Solution<T> solution = args.check ? solve(a, b, options) : solve(std::exchange(a, {}), b, options);
  take_findings(launch, args, solution, summary);

  if (args.x) write(solution.x(), *args.x, x_options);
  if (!args.x && !args.json) print_matrix(launch, solution.x());
  if (args.check) summary.residuals = solution_residuals(a, solution, b, args.rank_tolerance.value_or(0));
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_solve(const Launch& launch, const Context& context, const Arguments& args) {
  const FileInfo a = inspect_input(launch, context, args.a);
  if (a.count) return run_on_batch(launch, context, args, a);
  const FileInfo b = inspect_input(launch, context, args.b);
  if (a.rows != b.rows) {
    throw InvalidArgument(fmt::format("A and B must have the same number of rows, but {} is {} x {} and {} is {} x {}",
                                      args.a.string(), a.rows, a.cols, args.b.string(), b.rows, b.cols));
  }
  with_type(args.type.value_or(common_type(a.type, b.type)),
            [&]<Scalar T>() { run_as<T>(launch, context, args, {.vector = holds_vector(args.b, b)}); });
}

}  // namespace tegula::cli
