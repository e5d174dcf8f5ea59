#include "codelets/cpu/triangle_column.hpp"

#include <array>

#include "codelets/cpu/direct.hpp"
#include "codelets/cpu/gemv.hpp"

namespace tegula::detail::cpu {
namespace {

/// The columns that `gemv` takes in one pass.
constexpr Index corner_order = 8;

/// For a lower triangle, and an x whose entries lie `step` apart.
template <bool Inverse, Scalar T>
void apply_corner(Strided<T> a, bool unit, auto size, T* x, Index step) {
  const Index order = size;  // A constant, unless the corner is the last.
  std::array<T, corner_order> known;
#pragma GCC unroll 8
  for (Index i = 0; i < order; ++i) {
    T value = known[i] = x[i * step];
    if (!Inverse && !unit) value *= a(i, i);
#pragma GCC unroll 8
    for (Index k = 0; k < i; ++k) value += (Inverse ? -a(i, k) : a(i, k)) * known[k];
    if (Inverse) known[i] = value = unit ? value : value / a(i, i);
    x[i * step] = value;
  }
}

}  // namespace

template <Scalar T>
void apply_triangle_to_column(bool inverse, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> x) {
  const GemvPlan plan{.across = op != Op::none, .conjugate = op == Op::adjoint, .subtract = inverse};
  const bool lower = (uplo == Uplo::lower) != plan.across;
  const Index n = x.rows;
  const Index last = (n - 1) / corner_order * corner_order;
  for (Index step = 0; step <= last; step += corner_order) {
    const Index j = lower == inverse ? step : last - step;
    const Index width = std::min(corner_order, n - j);
    const Block<T> own = x.row_range(j, width);
    const Index first = uplo == Uplo::lower ? j + width : 0;
    const Block<T> others = x.row_range(first, uplo == Uplo::lower ? n - first : j);
    const auto beside = [&] {
      if (others.rows > 0)
        gemv<T>(plan, a.block(first, j, others.rows, width), plan.across ? others : own, plan.across ? own : others);
    };
    const auto corner = [&](auto order) {
      const Strided<T> block = Strided<T>::of(op, a).from(j, j);
      (inverse ? apply_corner<true, T, decltype(order)>
               : apply_corner<false, T, decltype(order)>)(lower ? block : block.reversed(width),
                                                          diagonal == Diagonal::unit, order,
                                                          &own(lower ? 0 : width - 1, 0), lower ? 1 : -1);
    };
    if (plan.across == inverse) beside();
    width == corner_order ? corner(std::integral_constant<Index, corner_order>()) : corner(width);
    if (plan.across != inverse) beside();
  }
}

#define INSTANTIATE(T) template void apply_triangle_to_column<T>(bool, Uplo, Op, Diagonal, ConstBlock<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
