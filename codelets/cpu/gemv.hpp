// Matrix-vector products, compiled for several instruction sets and chosen when the program runs.
#pragma once

#include "codelets/gemv_plan.hpp"

namespace tegula::detail::cpu {

template <Storable S>
void gemv(const GemvPlan& plan, Block<const S> a, Block<const Widened<S>> x, Block<Widened<S>> y);

/// Y = alpha S + beta Y
template <Scalar T>
void finish_gemv(T alpha, Block<const T> sums, T beta, Block<T> y);

}  // namespace tegula::detail::cpu
