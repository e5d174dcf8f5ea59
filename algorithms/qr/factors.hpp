// A QR by any method, as the routines on top of it see it.
#pragma once

#include <variant>

#include <tegula/qr.hpp>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/permute.hpp"
#include "algorithms/qr/givens.hpp"
#include "algorithms/qr/householder.hpp"
#include "algorithms/qr/tsqr.hpp"
#include "tiles/call.hpp"

namespace tegula::detail {

struct QrSettings {
  QrMethod method = QrMethod::householder;
  Distribution distribution{};
  Precision precision = Precision::full;
  std::uint64_t seed = 0;
  Ranges stages{};  ///< See `factor_pivoted`.

  [[nodiscard]] std::string name() const;
};

/// Settles what the options and the input's own distribution leave open.
QrSettings choose_qr_settings(const Call& call, Shape shape, std::size_t element, const Distribution& has,
                              const QrOptions& options);

/// op(A), laid out as planned, to be factored in place: the input itself if that is allowed and possible, or a copy.
template <Scalar T>
Tiled<T> working_matrix(Call& call, const Input<T>& a, Op op, const QrSettings& settings);

/// A P 2^E = Q R. The diagonal E scales the columns that are near the ends of the range, which changes nothing in Q.
template <Scalar T>
class QrFactors {
 public:
  /// Factors in place a matrix whose columns have been scaled by `exponents` already. Collective.
  QrFactors(Graph& graph, const Tiled<T>& a, Exponents exponents, const QrSettings& settings);

  /// Takes up LAPACK's packed form.
  QrFactors(Graph& graph, const Tiled<T>& packed, const std::vector<T>& tau, Permutation permutation = {},
            Exponents exponents = {});

  [[nodiscard]] const Tiled<T>& matrix() const { return a_; }
  [[nodiscard]] const Exponents& exponents() const { return exponents_; }
  [[nodiscard]] const Permutation& permutation() const { return permutation_; }

  /// R, in the upper triangle.
  [[nodiscard]] const Tiled<T>& r() const { return r_; }

  /// The R of A P itself, with zeros below, in any tiling. Throws `NumericalError` if it overflows.
  void form_r(Call& call, const Tiled<T>& to) const;

  /// C = op(Q) C, for a C with the rows of `matrix()` on the same ranks.
  void apply(Graph& graph, Op op, const Tiled<T>& c) const;

  /// C = the leading columns of Q.
  void form_q(Graph& graph, const Tiled<T>& c) const;

  /// Null for TSQR and Givens.
  [[nodiscard]] const Householder<T>* householder() const { return std::get_if<Householder<T>>(&q_); }

  /// The same with blocked reflectors: in its own memory if that has LAPACK's packed form, and else factored anew.
  [[nodiscard]] QrFactors blocked(Graph& graph) const;

 private:
  [[nodiscard]] bool is_one_leaf(const Graph& graph) const;
  static Tiled<T> top_of(const Tiled<T>& a) { return a.row_range(0, std::min(a.rows(), a.cols())); }

  Tiled<T> a_;
  Tiled<T> r_;
  Exponents exponents_;
  Permutation permutation_;
  std::variant<std::monostate, Householder<T>, Tsqr<T>, Givens<T>> q_;
};

}  // namespace tegula::detail
