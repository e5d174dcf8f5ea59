// Highway compiles this file once per instruction set, and the first call picks the best that the processor has.
#include "codelets/cpu/simd.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <vector>

#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/packed.hpp"
#include "codelets/cpu/prefetch.hpp"
#include "codelets/cpu/simd/kernels.hpp"
#include "codelets/cpu/simd/targets.hpp"
#include "codelets/cpu/triangular_factor.hpp"
#include "codelets/qr/rotation.hpp"
#include "runtime/scalars.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/cpu/simd.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codelets/cpu/simd/leaves-inl.hpp"
// After the leaves, whose vectors they use.
#include "codelets/cpu/simd/largest-inl.hpp"
#include "codelets/cpu/simd/one_stage-inl.hpp"
#include "codelets/cpu/simd/packed-inl.hpp"
#include "codelets/cpu/simd/pivoted-inl.hpp"
#include "codelets/cpu/simd/rotations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
TypedKernels<T> typed() {
  return {factor_leaves<T>,
          apply_leaves<T>,
          factor_narrow_panel<T>,
          factor_pivoted<T>,
          annihilate<T>,
          rotate<T>,
          OneStageReduction<T>::tridiagonalize,
          OneStageReduction<T>::bidiagonalize};
}

template <std::floating_point R>
RealKernels<R> real() {
#if TEGULA_OWN_PRODUCTS
  return {largest<R>, largest_of_rows<R>, MicroPanels<R>::pack_panel, MicroPanels<R>::solve, MicroPanels<R>::subtract};
#else
  return {largest<R>, largest_of_rows<R>};
#endif
}

const Kernels* kernels() {
  static const Kernels all{
      HWY_TARGET,
      Pack<double>::lanes * 8,
      product_width,
      {real<float>(), real<double>()},
      {typed<float>(), typed<double>(), typed<std::complex<float>>(), typed<std::complex<double>>()}};
  return &all;
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tegula::detail::cpu::simd {
namespace {

HWY_EXPORT(kernels);

const Kernels& best() { return *HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace

std::string target() { return hwy::TargetName(best().target); }

template <std::floating_point R>
R largest(const R* values, Index count) {
  return std::get<RealKernels<R>>(best().real).largest(values, count);
}

template <std::floating_point R>
void largest_of_rows(Block<const R> a, R* most) {
  std::get<RealKernels<R>>(best().real).largest_of_rows(a, most);
}

template <Scalar T>
void factor_leaves(Index leaf_rows, Block<T> a, Block<T> tau) {
  std::get<TypedKernels<T>>(best().typed).factor_leaves(leaf_rows, a, tau);
}

template <Scalar T>
void apply_leaves(Op op, Index leaf_rows, ConstBlock<T> v, ConstBlock<T> tau, Block<T> c) {
  std::get<TypedKernels<T>>(best().typed).apply_leaves(op, leaf_rows, v, tau, c);
}

template <Scalar T>
void factor_narrow_panel(Block<T> v, Block<T> t, Block<T> r) {
  std::get<TypedKernels<T>>(best().typed).factor_narrow_panel(v, t, r);
}

template <Scalar T>
void factor_pivoted(Block<T> a, T* tau, Index* swaps) {
  std::get<TypedKernels<T>>(best().typed).factor_pivoted(a, tau, swaps);
}

template <Scalar T>
void annihilate(bool seed, Block<T> r, ConstBlock<T> a, Block<T> rotations) {
  std::get<TypedKernels<T>>(best().typed).annihilate(seed, r, a, rotations);
}

template <Scalar T>
void rotate(Op op, ConstBlock<T> rotations, Block<T> top, Block<T> c) {
  std::get<TypedKernels<T>>(best().typed).rotate(op, rotations, top, c);
}

template <Scalar T>
void tridiagonalize(Block<T> a, Block<T> found) {
  std::get<TypedKernels<T>>(best().typed).tridiagonalize(a, found);
}

template <Scalar T>
void bidiagonalize(Block<T> a, Block<T> right, Block<T> found) {
  std::get<TypedKernels<T>>(best().typed).bidiagonalize(a, right, found);
}

Index micro_panel_bytes() {
  return std::get<RealKernels<double>>(best().real).pack_panel != nullptr ? best().vector_bytes : 0;
}

Index micro_panel_group() { return best().product_width; }

template <std::floating_point R>
void pack_panel(Block<const R> x, Block<R> micro_panels) {
  std::get<RealKernels<R>>(best().real).pack_panel(false, x, micro_panels);
}

template <std::floating_point R>
void solve_and_pack(Side side, Uplo uplo, Diagonal diagonal, Block<const R> a, Block<R> b, Block<R> micro_panels) {
  std::get<RealKernels<R>>(best().real).solve_and_pack(side, uplo, diagonal, a, b, micro_panels);
}

template <std::floating_point R>
void subtract_packed(Block<const R> x, Index x_first, Block<const R> y, Index y_first, bool exchanged, Part part,
                     Block<R> c) {
  std::get<RealKernels<R>>(best().real).subtract_packed(x, x_first, y, y_first, exchanged, part, c);
}

#define INSTANTIATE(R)                                                                    \
  template R largest(const R*, Index);                                                    \
  template void largest_of_rows(Block<const R>, R*);                                      \
  template void pack_panel(Block<const R>, Block<R>);                                     \
  template void solve_and_pack(Side, Uplo, Diagonal, Block<const R>, Block<R>, Block<R>); \
  template void subtract_packed(Block<const R>, Index, Block<const R>, Index, bool, Part, Block<R>);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

#define INSTANTIATE(T)                                                              \
  template void factor_leaves<T>(Index, Block<T>, Block<T>);                        \
  template void apply_leaves<T>(Op, Index, ConstBlock<T>, ConstBlock<T>, Block<T>); \
  template void annihilate<T>(bool, Block<T>, ConstBlock<T>, Block<T>);             \
  template void rotate<T>(Op, ConstBlock<T>, Block<T>, Block<T>);                   \
  template void tridiagonalize<T>(Block<T>, Block<T>);                              \
  template void bidiagonalize<T>(Block<T>, Block<T>, Block<T>);                     \
  template void factor_pivoted<T>(Block<T>, T*, Index*);                            \
  template void factor_narrow_panel<T>(Block<T>, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu::simd
#endif
