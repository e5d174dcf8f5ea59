#include "algorithms/svd/pseudo_inverse.hpp"

#include "algorithms/basic/products.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
PseudoInverse<T>::PseudoInverse(Call& call, const Tiled<T>& w, const Sizes& sizes, const SvdPlan& plan,
                                double tolerance)
    : graph_(&call.graph()) {
  Decomposition<T> svd(call, w, sizes, plan, {.count = w.cols(), .left = true, .right = true, .tamed = true});
  const Index count = count_above(svd.values(), tolerance);
  svd.keep_largest(count);
  exponent_ = svd.exponent();
  if (count > 0) rcond_ = static_cast<double>(svd.values().back()) / svd.values().front();

  outer_ = formed(*graph_, svd, cpu::Basis::right, count);
  divide_columns(*graph_, outer_, svd.values());
  inner_ = formed(*graph_, svd, cpu::Basis::left, count);
  if (plan.op != Op::none) std::swap(outer_, inner_);
  call.stage("products");
}

template <Scalar T>
void PseudoInverse<T>::form(const Tiled<T>& x) const {
  multiply<T>(*graph_, 1, {outer_}, {inner_, Op::adjoint}, 0, x);
  scale(*graph_, x, {}, Exponents(static_cast<std::size_t>(x.cols()), exponent_));
}

template <Scalar T>
Tiled<T> PseudoInverse<T>::times(const Tiled<T>& b, const Exponents& rows, const Exponents& cols) const {
  const Tiled<T> middle = allocate<T>(*graph_, {rank(), b.cols()}, outer_.distribution());
  const Tiled<T> x = allocate<T>(*graph_, {outer_.rows(), b.cols()}, outer_.distribution());
  multiply<T>(*graph_, 1, {inner_, Op::adjoint}, {b}, 0, middle);
  multiply<T>(*graph_, 1, {outer_}, {middle}, 0, x);
  scale(*graph_, x, rows, cols + Exponents(static_cast<std::size_t>(x.cols()), exponent_));
  return x;
}

#define INSTANTIATE(T) template class PseudoInverse<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
