// Highway compiles this file once per instruction set, and the first call picks the best that the processor has.
#include "codelets/cpu/residual.hpp"

#include <array>
#include <tuple>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/simd/targets.hpp"
#include "runtime/scalars.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/cpu/residual.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/cpu/simd/residual-inl.hpp"

namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// In the order of `Type`.
const auto* doubled_kernels() {
  static const std::tuple all{&DoubledKernel<float>::run, &DoubledKernel<double>::run,
                              &DoubledKernel<std::complex<float>>::run, &DoubledKernel<std::complex<double>>::run};
  return &all;
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE

#if HWY_ONCE
namespace tegula::detail::cpu {
namespace simd {
HWY_EXPORT(doubled_kernels);
const auto& best_doubled() { return *HWY_DYNAMIC_DISPATCH(doubled_kernels)(); }
}  // namespace simd

template <Scalar T>
void doubled_product(Op op, double least, bool fresh, Block<const T> a, Block<const Double<T>> x,
                     Block<const Double<T>> x_low, Block<Double<T>> sums) {
  if (fresh) fill<Double<T>>(0, 0, 0, sums);
  std::get<static_cast<std::size_t>(type_of<T>)>(simd::best_doubled())(op != Op::none, least, as_reals(a), as_reals(x),
                                                                       as_reals(x_low), as_reals(sums));
}

template <class Visit, class... Blocks>
void visit_doubled(Shape shape, Visit visit, Blocks... blocks) {
  for (Index j = 0; j < shape.cols; ++j) {
    for (Index i = 0; i < shape.rows; ++i) visit(i, j, blocks...);
  }
}

#define INSTANTIATE(T)                                                                                               \
  template void doubled_product<T>(Op, double, bool, Block<const T>, Block<const Double<T>>, Block<const Double<T>>, \
                                   Block<Double<T>>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(...) template void visit_doubled(Shape, __VA_ARGS__);
TEGULA_FOR_EACH_DOUBLED_VISIT(INSTANTIATE, Block<const double>, Block<double>)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
#endif
