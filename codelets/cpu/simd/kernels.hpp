// The kernels of one instruction set.
#pragma once

#include <tuple>

#include "codelets/modes.hpp"

namespace tegula::detail::cpu::simd {

template <Scalar T>
struct TypedKernels {
  void (*factor_leaves)(Index, Block<T>, Block<T>);
  void (*apply_leaves)(Op, Index, Block<const T>, Block<const T>, Block<T>);
  void (*factor_narrow_panel)(Block<T>, Block<T>, Block<T>);
  void (*factor_pivoted)(Block<T>, T*, Index*);
  void (*annihilate)(bool, Block<T>, Block<const T>, Block<T>);
  void (*rotate)(Op, Block<const T>, Block<T>, Block<T>);
  void (*tridiagonalize)(Block<T>, Block<T>);
  void (*bidiagonalize)(Block<T>, Block<T>, Block<T>);
};

template <std::floating_point R>
struct RealKernels {
  R (*largest)(const R*, Index);
  void (*largest_of_rows)(Block<const R>, R*);
  // These are null where the BLAS is to be used.
  void (*pack_panel)(bool, Block<const R>, Block<R>) = nullptr;
  void (*solve_and_pack)(Side, Uplo, Diagonal, Block<const R>, Block<R>, Block<R>) = nullptr;
  void (*subtract_packed)(Block<const R>, Index, Block<const R>, Index, bool, Part, Block<R>) = nullptr;
};

struct Kernels {
  std::int64_t target;
  Index vector_bytes;
  Index product_width;
  std::tuple<RealKernels<float>, RealKernels<double>> real;
  std::tuple<TypedKernels<float>, TypedKernels<double>, TypedKernels<std::complex<float>>,
             TypedKernels<std::complex<double>>>
      typed;
};

}  // namespace tegula::detail::cpu::simd
