// Highway compiles this file once per instruction set, and the first call picks the best that the processor has.
#include "codelets/cpu/direct.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "codelets/cpu/prefetch.hpp"
#include "codelets/cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/cpu/direct.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if TEGULA_OWN_PRODUCTS
#include "codelets/cpu/simd/pack-inl.hpp"
// Each group uses those before it.
#include "codelets/cpu/simd/entries-inl.hpp"
//
#include "codelets/cpu/simd/column-inl.hpp"
#include "codelets/cpu/simd/transposition-inl.hpp"
//
#include "codelets/cpu/simd/product-inl.hpp"
//
#include "codelets/cpu/simd/substitution-inl.hpp"
#include "codelets/cpu/simd/thin_products-inl.hpp"
#endif

namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
const DirectKernels<T>* direct_kernels_for() {
#if TEGULA_OWN_PRODUCTS
  static constexpr DirectKernels<T> all{HWY_TARGET == HWY_AVX3, Product<T>::run, Substitution<T>::run,
                                        update_column<T>,       scale_column<T>, Transposition<T>::run,
                                        ThinProducts<T>::run};
  return &all;
#else
  return nullptr;
#endif
}

const auto* direct_kernels() {
#define KERNELS(T) direct_kernels_for<T>(),
  static const std::tuple all{TEGULA_FOR_EACH_SCALAR(KERNELS)};
#undef KERNELS
  return &all;
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE

#if HWY_ONCE
namespace tegula::detail::cpu {
namespace simd {
HWY_EXPORT(direct_kernels);
const auto& best_direct() { return *HWY_DYNAMIC_DISPATCH(direct_kernels)(); }
}  // namespace simd

template <Scalar T>
const DirectKernels<T>* direct() {
  return std::get<const DirectKernels<T>*>(simd::best_direct());
}

#define INSTANTIATE(T) template const DirectKernels<T>* direct<T>();
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
#endif
