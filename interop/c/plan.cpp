// Plans in the C interface.
#include <fmt/format.h>

#include "interop/c/call.hpp"
#include "interop/c/options.hpp"
#include "interop/c/results.hpp"

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_plan(int routine, int type, int64_t rows, int64_t cols, const char* machine,
                          const tegula_options* options, tegula_cost* cost) {
  return guarded([&] {
    if (cost == nullptr) throw InvalidArgument("the place for the cost is null");
    const Routine planned = routine_of(routine);
    const std::optional<Type> element = known_type(type);
    if (!element) throw InvalidArgument(fmt::format("the type is {}, which is no tegula_type", type));
    *cost = cost_of(plan(planned, rows, cols, plan_options(options, *element, machine)));
  });
}
