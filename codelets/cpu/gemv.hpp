// Matrix-vector products, compiled for several instruction sets and chosen when the program runs.
#pragma once

#include "codelets/gemv_plan.hpp"

namespace tegula::detail::cpu {

template <Storable S>
void gemv(const GemvPlan& plan, Block<const S> a, Block<const Widened<S>> x, Block<Widened<S>> y);

}  // namespace tegula::detail::cpu
