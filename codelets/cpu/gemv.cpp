// Highway compiles this file once per instruction set, and the first call picks the best that the processor has.
#include "codelets/cpu/gemv.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/simd/targets.hpp"
#include "runtime/scalars.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/cpu/gemv.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/cpu/simd/pack-inl.hpp"
// Each uses those before it.
#include "codelets/cpu/simd/any_order-inl.hpp"
//
#include "codelets/cpu/simd/gemv-inl.hpp"
//
#include "codelets/cpu/simd/triangle_column-inl.hpp"

namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

const auto* gemv_kernels() {
#define KERNEL(S) &MatrixVector<S>::run,
#define OTHERS(T) &MatrixVector<T>::finish, &TriangleColumn<T>::run,
  static const std::tuple all{TEGULA_FOR_EACH_STORABLE(KERNEL) TEGULA_FOR_EACH_SCALAR(OTHERS)};
#undef OTHERS
#undef KERNEL
  return &all;
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE

#if HWY_ONCE
namespace tegula::detail::cpu {
namespace simd {
HWY_EXPORT(gemv_kernels);
const auto& best_gemv() { return *HWY_DYNAMIC_DISPATCH(gemv_kernels)(); }
}  // namespace simd

template <Storable S>
void gemv(const GemvSettings& settings, Block<const S> a, Block<const Widened<S>> x, Block<Widened<S>> y) {
  std::get<decltype(&gemv<S>)>(simd::best_gemv())(settings, a, x, y);
}

#define INSTANTIATE(S) \
  template void gemv<S>(const GemvSettings&, Block<const S>, Block<const Widened<S>>, Block<Widened<S>>);
TEGULA_FOR_EACH_STORABLE(INSTANTIATE)
#undef INSTANTIATE

template <Scalar T>
void finish_gemv(T alpha, Block<const T> sums, T beta, Block<T> y) {
  std::get<decltype(&finish_gemv<T>)>(simd::best_gemv())(alpha, sums, beta, y);
}

template <Scalar T>
void apply_triangle_to_column(bool inverse, Uplo uplo, Op op, Diagonal diagonal, Block<const T> a, Block<T> x) {
  std::get<decltype(&apply_triangle_to_column<T>)>(simd::best_gemv())(inverse, uplo, op, diagonal, a, x);
}

#define INSTANTIATE(T)                                          \
  template void finish_gemv<T>(T, Block<const T>, T, Block<T>); \
  template void apply_triangle_to_column<T>(bool, Uplo, Op, Diagonal, Block<const T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
#endif
