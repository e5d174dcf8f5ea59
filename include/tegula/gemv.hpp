// Products of a matrix and a vector, in one pass through the matrix as it lies.
#pragma once

#include <tegula/batch.hpp>

namespace tegula {

/// The shape of a launch on a GPU: a hint, which a later kernel may ignore. Zero infers a number from the device.
struct GemvLaunch {
  int warps = 0;     ///< In a thread block: 4, 8 or 16.
  Index blocks = 0;  ///< Up to the device's limit. Too few take several turns.
};

struct GemvOptions {
  /// The product of a row vector and A is that of `Op::transpose`.
  Op op = Op::none;
  /// Gives the same bits on cores and GPUs, for any layout, tiles, grid and launch. With a the row of op(A):
  ///   s[l] = 0 for l < 32;   s[k mod 32] = fma(a[k], x[k], s[k mod 32]) for k = 0, 1, 2, ...;
  ///   s[l] += s[l + h] for l < h, with h = 16, 8, 4, 2, 1;
  ///   y = fma(alpha, s[0], fma(beta, y, 0)), where the inner term is 0 if beta is.
  /// A complex fma(a, x, s) is
  ///   {fma(-a.im, x.im, fma(a.re, x.re, s.re)), fma(a.im, x.re, fma(a.re, x.im, s.im))}.
  bool ordered = false;
  GemvLaunch launch{};
};

namespace detail {
enum class Packing { none, f16, bf16 };

/// An operand. A single matrix is the entries of a stack without a shape.
struct Packed {
  Stack stack;
  Packing packing;
};

template <class A>
Packed packed(const A& a) {
  using T = ScalarOf<A>;
  constexpr Packing packing = Half<T> ? (std::same_as<T, Float16> ? Packing::f16 : Packing::bf16) : Packing::none;
  if constexpr (requires { a.stack(); }) {
    return {a.stack(), packing};
  } else {
    return {{a.region()}, packing};
  }
}

template <Scalar T>
TEGULA_API void gemv(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y, const GemvOptions& options);

template <Scalar T>
TEGULA_API BatchInfo batched_gemv(T alpha, const Packed& a, const Packed& x, T beta, const Packed& y,
                                  const GemvOptions& options);
}  // namespace detail

/// Has the type `T`, or for `float` a 16-bit type, which is widened when read and rounded once when written.
template <class A, class T>
concept ComputedIn = std::same_as<Widened<ScalarOf<A>>, T>;

/// A column of entries that lie `stride` apart.
template <class T>
View<T> vector_view(const Context& context, T* data, Index size, Index stride = 1, ViewOptions options = {}) {
  options.layout = stride == 1 ? Layout::column_major : Layout::row_major;
  return view(context, data, size, 1, stride == 1 ? size : stride, options);
}

/// y = alpha op(A) x + beta y, where each vector is one row or one column. y is not read if beta is zero, may overlap
/// the others, and is written only on success. NaN and infinity are refused, and a sum that overflows is a
/// `NumericalError`. Nothing is scaled. Collective.
template <Readable A, Readable X, class Y, class T = Widened<ScalarOf<A>>>
  requires ComputedIn<X, T> && ComputedIn<Y, T> && std::convertible_to<Y, View<ScalarOf<Y>>>
void gemv(std::type_identity_t<T> alpha, const A& a, const X& x, std::type_identity_t<T> beta, Y&& y,
          const GemvOptions& options = {}) {
  const View<ScalarOf<Y>> out = std::forward<Y>(y);
  detail::gemv<T>(alpha, detail::packed(a), detail::packed(x), beta, detail::packed(out), options);
}

/// The same for each matrix of a batch, with statuses in place of those errors. Where one is not `ok`, its y holds the
/// NaN or infinity that the arithmetic gave.
template <class A, class X, Storable Y, class T = Widened<std::remove_const_t<A>>>
  requires ComputedIn<Batch<X>, T> && ComputedIn<Batch<Y>, T>
BatchInfo gemv(std::type_identity_t<T> alpha, const Batch<A>& a, const Batch<X>& x, std::type_identity_t<T> beta,
               const Batch<Y>& y, const GemvOptions& options = {}) {
  return detail::batched_gemv<T>(alpha, detail::packed(a), detail::packed(x), beta, detail::packed(y), options);
}

}  // namespace tegula
