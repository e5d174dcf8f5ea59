// Blocked Householder QR (`geqrf`, `unmqr`). The matrix ends in LAPACK's packed form, and the T of each panel is kept
// beside it.
#pragma once

#include "codelets/modes.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

template <Scalar T>
class Householder {
 public:
  /// Nothing is factored yet. `precision` is that of the trailing updates.
  Householder(const Tiled<T>& a, Precision precision) : a_(a), precision_(precision) {}

  /// Takes up a matrix that is in packed form already.
  Householder(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau);

  /// Factors the whole matrix in place.
  void factor(Graph& graph);

  /// Factors the next panel, and updates the columns after it, and all those of `beside`.
  void advance(const Step& k, const Tiled<T>& beside = {});

  /// C = op(Q) C, for a C with the same rows on the same ranks.
  void apply(Graph& graph, Op op, const Tiled<T>& c) const { apply(graph, op, c, false); }

  /// C = Q C, where C is the leading columns of the identity.
  void apply_to_identity(Graph& graph, const Tiled<T>& c) const { apply(graph, Op::none, c, true); }

  /// Collective. Waits.
  [[nodiscard]] std::vector<T> tau(Graph& graph) const;

 private:
  [[nodiscard]] Ranges plain_panels(const Graph& graph) const;
  void apply(Graph& graph, Op op, const Tiled<T>& c, bool from_identity) const;

  Tiled<T> a_;
  Precision precision_ = Precision::full;
  Ranges panels_;
  Windows<T> t_;
};

}  // namespace tegula::detail
