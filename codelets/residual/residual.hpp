#pragma once

#include <array>

#include "codelets/cpu/residual.hpp"
#include "codelets/cuda/residual.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

/// sums += op(A) (X + X_low), with a `DoubledSum` for each entry. The op is none or the adjoint.
template <Scalar T>
struct DoubledProduct {
  static constexpr auto name = "doubled_product";
  using W = Double<T>;
  Op op;
  double least;  ///< See `DoubledSum`.
  bool fresh;    ///< The sums have no value yet, and count as zero.

  void cpu(In<T> a, In<W> x, In<W> x_low, InOut<W> sums) const {
    cpu::doubled_product<T>(op, least, fresh, a, x, x_low, sums);
  }
  void cuda(Gpu& gpu, In<T> a, In<W> x, In<W> x_low, InOut<W> sums) const {
    cuda::doubled_product<T>(gpu, op, least, fresh, a, x, x_low, sums);
  }
  /// A term takes ten instructions in place of one.
  [[nodiscard]] double flops(Shape a, Shape x, Shape /*x_low*/, Shape /*sums*/) const {
    return 5 * fma_flops<T> * a.area() * static_cast<double>(x.cols);
  }
};

/// One of the visits of `codelets/residual/doubled.hpp`, with the access modes of its blocks.
template <class Visit, class... Modes>
struct Entrywise {
  static constexpr auto name = Visit::name;
  Visit visit;

  void cpu(Modes... blocks) const { cpu::visit_doubled(entries(blocks...), visit, as_reals(blocks)...); }
  void cuda(Gpu& gpu, Modes... blocks) const {
    cuda::visit_doubled(gpu, entries(blocks...), visit, as_reals(blocks)...);
  }

  static Shape entries(Modes... blocks) {
    const Shape last = std::array{Shape{blocks.rows, blocks.cols}...}.back();
    return {last.rows, last.cols / Visit::words};
  }
};

}  // namespace tegula::detail
