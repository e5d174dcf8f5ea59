#pragma once

#include "codelets/blas/triangular.hpp"
#include "codelets/cpu/packed.hpp"

namespace tegula::detail {

// These run only on cores that have micro-panels: see `codelets/cpu/packed.hpp`.

template <std::floating_point R>
struct PackPanel {
  static constexpr auto name = "pack";

  void cpu(In<R> x, Out<R> micro_panels) const { cpu::simd::pack_panel<R>(x, micro_panels); }
};

/// The `Trsm` of a Cholesky or an LU, which also packs its result.
template <std::floating_point R>
struct TrsmAndPack : TriangularAction {
  static constexpr auto name = "trsm_and_pack";

  void cpu(In<R> a, InOut<R> b, Out<R> micro_panels) const {
    cpu::simd::solve_and_pack<R>(side, uplo, diagonal, a, b, micro_panels);
  }
  [[nodiscard]] double flops(Shape a, Shape b, Shape /*micro_panels*/) const { return 2 * work(a, b); }
};

/// C -= X Y^T within a part of each block of C, for the rows of X and Y from the given ones on.
template <std::floating_point R>
struct GemmPacked {
  static constexpr auto name = "gemm_packed";
  Index x_first;
  Index y_first;
  bool exchanged;  ///< Whether the halves of Y are.
  Part part{};

  void cpu(In<R> x, In<R> y, List<InOut<R>> c) const {
    for (Index row = x_first; const InOut<R>& block : c) {
      cpu::simd::subtract_packed<R>(x, row, y, y_first, exchanged, part, block);
      row += block.rows;
    }
  }
  [[nodiscard]] double flops(Shape x, Shape /*y*/, Shape c) const {
    return (part.kind == Part::Kind::all ? 2 : 1) * c.area() * static_cast<double>(cpu::simd::packed_cols<R>(x));
  }
};

}  // namespace tegula::detail
