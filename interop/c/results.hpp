// From what C++ reports to the structs of the C interface.
#pragma once

#include <tegula/tegula.h>
#include <tegula/tegula.hpp>

namespace tegula::c {

/// These do nothing if `result` is null.
void describe(const Report& report, tegula_result* result);
void describe(const SolveInfo& info, tegula_result* result);

tegula_cost cost_of(const Plan& plan);

}  // namespace tegula::c
