// tegula function
#include <cmath>
#include <utility>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/hermitian.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

double evaluate(Function f, double x) {
  if (f == Function::exp) return std::exp(x);
  if (f == Function::log) return std::log(x);
  return f == Function::sqrt ? std::sqrt(x) : 1 / std::sqrt(x);
}

template <Scalar T>
void run_function_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  const Report report = suggesting_uplo([&] {
    return matrix_function_into(
        a.view(), overwrite(a), [&](double x) { return evaluate(args.function, x); },
        {args.uplo.value_or(Uplo::lower), args.distribution.tile, args.distribution.grid, !args.uplo});
  });
  if (args.x) write(a, *args.x);
  if (!args.x && !args.json) print_matrix(launch, a);
  print_summary(launch, {"function", type_of<T>, a.rows(), a.cols(), report}, args.json);
}

}  // namespace

void run_function(const Launch& launch, const Context& context, const Arguments& args) {
  with_type(args.type.value_or(inspect_matrix(launch, context, args.a).type),
            [&]<Scalar T>() { run_function_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
