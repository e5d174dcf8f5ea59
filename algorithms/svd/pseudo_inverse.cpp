#include "algorithms/svd/pseudo_inverse.hpp"

#include "algorithms/blas/products.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
PseudoInverse<T>::PseudoInverse(Call& call, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings,
                                double tolerance)
    : graph_(&call.graph()), op_(settings.op) {
  Decomposition<T> svd(call, w, sizes, settings,
                       {.count = w.cols(), .left = true, .right = true, .scaled_values = true});
  const Index count = count_above(svd.values(), tolerance);
  norm_ = svd.values().front();
  if (count > 0 && count < w.cols()) dropped_ = svd.values()[static_cast<std::size_t>(count)] / norm_;
  svd.keep_largest(count);
  exponent_ = svd.exponent();
  if (count > 0) rcond_ = svd.values().back() / norm_;

  right_ = formed(*graph_, svd, cpu::Basis::right, count);
  divide_columns(*graph_, right_, svd.values());
  left_ = formed(*graph_, svd, cpu::Basis::left, count);
  call.stage("products");
}

template <Scalar T>
void PseudoInverse<T>::form(const Tiled<T>& x) const {
  multiply<T>(*graph_, 1, {outer()}, {inner(), Op::adjoint}, 0, x);
  scale(*graph_, x, {}, Exponents(static_cast<std::size_t>(x.cols()), exponent_));
}

template <Scalar T>
Tiled<T> PseudoInverse<T>::times(const Tiled<T>& b, const Exponents& cols) const {
  const Tiled<T> middle = allocate<T>(*graph_, {rank(), b.cols()}, outer().distribution());
  const Tiled<T> x = allocate<T>(*graph_, {outer().rows(), b.cols()}, outer().distribution());
  multiply<T>(*graph_, 1, {inner(), Op::adjoint}, {b}, 0, middle);
  multiply<T>(*graph_, 1, {outer()}, {middle}, 0, x);
  scale(*graph_, x, {}, cols + Exponents(static_cast<std::size_t>(x.cols()), exponent_));
  return x;
}

// With Y = U^H F - S^-1 V^H G, the solution is F - U Y and V S^-1 Y.
template <Scalar T>
void PseudoInverse<T>::substitute(const Tiled<T>& f, const Tiled<T>& g) const {
  const Tiled<T> y = allocate<T>(*graph_, {rank(), f.cols()}, right_.distribution());
  multiply<T>(*graph_, 1, {left_, Op::adjoint}, {f}, 0, y);
  if (!g.empty()) {
    multiply<T>(*graph_, -1, {right_, Op::adjoint}, {g}, 1, y);
    multiply<T>(*graph_, -1, {left_}, {y}, 1, f);
  }
  multiply<T>(*graph_, 1, {right_}, {y}, 0, g.empty() ? f : g);
}

#define INSTANTIATE(T) template class PseudoInverse<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
