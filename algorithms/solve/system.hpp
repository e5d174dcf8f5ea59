// The methods of `solve`, and the choice among them. All of these are collective.
#pragma once

#include <tegula/solve.hpp>

#include "algorithms/basic/measure.hpp"
#include "algorithms/qr/factors.hpp"

namespace tegula::detail {

template <Scalar T>
struct Answer {
  Tiled<T> x;
  Findings findings;
  std::string method;
  Distribution distribution;
  Sizes column_sizes{};  ///< Of what a plain QR has factored.
};

template <Scalar T>
class System {
 public:
  System(Call& call, const Input<T>& a, const Region& b, const SolveOptions& options)
      : call_(&call), a_(&a), b_(&b), options_(options) {}

  /// By the method of the options.
  [[nodiscard]] Answer<T> solve() const;

 private:
  /// A or its adjoint, and B, both checked and ready to be worked in.
  struct Loaded {
    Tiled<T> a;
    Sizes sizes;
    Tiled<T> b;
  };

  [[nodiscard]] Shape shape() const { return {a_->region.rows, a_->region.cols}; }
  [[nodiscard]] QrPlan plan(Op op, QrMethod method) const;
  [[nodiscard]] Loaded check(const Tiled<T>& a, Op op) const;
  /// In A's own memory only if no other method can follow.
  [[nodiscard]] Loaded load(const QrPlan& plan, Op op = Op::none) const;
  [[nodiscard]] Loaded load() const { return load(plan(Op::none, QrMethod::householder)); }
  /// After the factorization, which decides whether TF32 was used.
  [[nodiscard]] double tolerance(bool singular) const;
  [[nodiscard]] bool suits_mixed() const;
  [[nodiscard]] bool needs_small_rows(const Answer<T>& answer) const;

  [[nodiscard]] Answer<T> by_triangles(const Loaded& loaded, const std::vector<T>* hermitian_diagonal) const;
  [[nodiscard]] Answer<T> by_cholesky() const;
  [[nodiscard]] Answer<T> by_qr() const;
  [[nodiscard]] Answer<T> wide_by_qr() const;
  [[nodiscard]] Answer<T> by_pivoted() const;
  [[nodiscard]] Answer<T> by_svd() const;
  [[nodiscard]] Answer<T> by_mixed() const;
  [[nodiscard]] Answer<T> square() const;
  [[nodiscard]] Answer<T> rectangular() const;

  Call* call_;
  const Input<T>* a_;
  const Region* b_;
  SolveOptions options_;
};

}  // namespace tegula::detail
