// Linear systems and least squares in the C interface.
#include "interop/c/call.hpp"
#include "interop/c/options.hpp"
#include "interop/c/results.hpp"

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_solve_with(tegula_context* context, const tegula_array* a, const tegula_array* b,
                                const tegula_array* x, const tegula_options* options, tegula_result* result) {
  return call(context, a, [&]<class T>(const Context& on) {
    const SolveOptions how = or_refuse(on, solve_options, options);
    const View<T> right = view_of<T>(on, b, "B");
    const View<T> solution = view_of<T>(on, x, "X");
    describe(with_input<T>(on, a, "A", [&](const auto& input) { return solve_into(solution, input, right, how); }),
             result);
  });
}

tegula_status tegula_solve(tegula_context* context, const tegula_array* a, const tegula_array* b, const tegula_array* x,
                           int64_t* rank, double* rcond) {
  tegula_result result{};
  const tegula_status status = tegula_solve_with(context, a, b, x, nullptr, &result);
  if (status != TEGULA_OK) return status;
  if (rank != nullptr) *rank = result.rank;
  if (rcond != nullptr) *rcond = result.rcond;
  return status;
}
