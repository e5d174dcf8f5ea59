#pragma once

#include <vector>

#include "codelets/cpu/arithmetic.hpp"
#include "codelets/cuda/arithmetic.hpp"

namespace tegula::detail {

template <Scalar T>
struct Combine : Combination<T> {
  static constexpr auto name = "combine";

  void cpu(In<T> a, InOut<T> b) const { cpu::combine<T>(*this, a, b); }
  void cuda(Gpu& gpu, In<T> a, InOut<T> b) const { cuda::combine<T>(gpu, *this, a, b); }
};

/// The same without an A, so `alpha` must be zero.
template <Scalar T>
struct Rescale : Combination<T> {
  static constexpr auto name = "rescale";

  void cpu(InOut<T> b) const { cpu::combine<T>(*this, {}, b); }
  void cuda(Gpu& gpu, InOut<T> b) const { cuda::combine<T>(gpu, *this, {}, b); }
};

/// Multiplies each row or column by its factor.
template <Scalar T>
struct MultiplyLines {
  static constexpr auto name = "multiply_lines";
  Axis axis;
  std::vector<T> factors;

  void cpu(InOut<T> a) const { cpu::apply_vector<T>(VectorOp::multiply, axis, factors, a); }
  void cuda(Gpu& gpu, InOut<T> a) const { cuda::apply_vector<T>(gpu, VectorOp::multiply, axis, factors, a); }
};

/// For a square block.
template <Scalar T>
struct AddToDiagonal {
  static constexpr auto name = "add_to_diagonal";
  std::vector<T> terms;

  void cpu(InOut<T> a) const { cpu::apply_vector<T>(VectorOp::add, Axis::columns, terms, diagonal(a)); }
  void cuda(Gpu& gpu, InOut<T> a) const {
    cuda::apply_vector<T>(gpu, VectorOp::add, Axis::columns, terms, diagonal(a));
  }

  static Block<T> diagonal(Block<T> a) { return {a.data, 1, a.cols, a.ld + 1}; }
};

/// Sums each column of A in double precision, weighted by the conjugates of a block of weights if there is one. A
/// column of `sums` gets partial sums, each as its real and imaginary part.
template <Scalar T>
struct SumColumns {
  static constexpr auto name = "sum_columns";

  void cpu(List<In<T>> weights, In<T> a, Out<double> sums) const { cpu::sum_columns<T>(any(weights), a, sums); }
  void cuda(Gpu& gpu, List<In<T>> weights, In<T> a, Out<double> sums) const {
    cuda::sum_columns<T>(gpu, any(weights), a, sums);
  }

  static Block<const T> any(List<In<T>> blocks) { return blocks.empty() ? In<T>{} : blocks.front(); }
};

}  // namespace tegula::detail
