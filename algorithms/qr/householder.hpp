// Blocked Householder QR. The matrix ends in LAPACK's packed form, and the T of each panel is kept beside it.
#pragma once

#include "codelets/modes.hpp"
#include "tiles/tiled.hpp"

namespace tegula::detail {

template <Scalar T>
class Householder {
 public:
  /// Factors in place. `precision` is that of the trailing updates.
  Householder(Graph& graph, const Tiled<T>& a, Precision precision);

  /// Takes up a matrix that is in packed form already.
  Householder(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau);

  /// C = op(Q) C, for a C with the same rows on the same ranks.
  void apply(Graph& graph, Op op, const Tiled<T>& c) const { apply(graph, op, c, false); }

  /// C = Q C, where C is the leading columns of the identity.
  void apply_to_identity(Graph& graph, const Tiled<T>& c) const { apply(graph, Op::none, c, true); }

  /// Collective. Waits.
  [[nodiscard]] std::vector<T> tau(Graph& graph) const;

 private:
  /// The given columns, from row `first` down.
  static Tiled<T> below(const Tiled<T>& a, Index first, Range cols) { return a.block({first, a.rows()}, cols); }

  void apply(Graph& graph, Op op, const Tiled<T>& c, bool from_identity) const;

  Tiled<T> a_;
  Ranges panels_;
  Windows<T> t_;
};

}  // namespace tegula::detail
