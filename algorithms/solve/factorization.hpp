// The factorizations with which a `System` is solved, as refinement sees them. All of these are collective.
#pragma once

#include <functional>

#include <tegula/ldl.hpp>

#include "algorithms/qr/factors.hpp"
#include "algorithms/solve/system.hpp"
#include "algorithms/svd/pseudo_inverse.hpp"

namespace tegula::detail {

/// Factors of 2^rows M 2^cols, or of K scaled in that way.
template <Scalar T>
struct Factorization {
  std::string method;
  Range equations;  ///< The block of c that `rows` scales.
  Range unknowns;   ///< The block of z that `cols` scales. If it is the second of two, so it does that of c.
  Exponents rows;
  Exponents cols;
  /// Turns a scaled c into the scaled z.
  std::function<void(const Tiled<T>&)> substitute;
  double rcond = 0;
  /// An rcond above this cannot be the work of the factorization's rounding errors.
  double noise = 0;
  double growth = 1;
  std::optional<Index> zero_pivot{};
  bool lower_precision = false;  ///< Whether it was made in single precision or TF32, and A is not.
  /// Sizes at which the unknowns are alike.
  Exponents units = cols;
  std::optional<Inertia> inertia{};

  /// About K^-1 c, for `S` the type of A or its double. Leaves the `magnitudes` of the scaled c if they are wanted.
  template <Scalar S>
  [[nodiscard]] Tiled<S> solve(Graph& graph, const Tiled<S>& c, Exponents* sizes = nullptr) const;
};

/// A zero pivot of LU or QR is replaced by a tiny one, so that the factors can still tell how to scale the matrix.
template <Scalar T>
class Factorizer {
 public:
  Factorizer(Call& call, const System<T>& system) : call_(&call), system_(&system) {}

  /// Of K. Unless a scaling is given, it is equilibrated. Throws `NumericalError` if the entries overflow.
  [[nodiscard]] Factorization<T> lu(const Distribution& layout, const std::optional<Equilibration>& given,
                                    Precision precision) const;

  /// Of the lower triangle, which differs from the upper by up to `asymmetry` epsilon. Throws `NotPositiveDefinite`.
  [[nodiscard]] Factorization<T> cholesky(const std::vector<T>& diagonal, double asymmetry, Precision precision) const;

  /// Likewise, for a matrix that the op leaves as it is. Only if it is `thorough` are other scalings tried.
  [[nodiscard]] Factorization<T> ldl(Op mirror, double asymmetry, bool thorough) const;

  /// In single precision: Cholesky if the diagonal of a Hermitian matrix is given and that works, else L D L^H if
  /// `mirror()` gives an op, and otherwise LU. Throws `NumericalError` at a zero pivot.
  [[nodiscard]] Factorization<T> mixed(const std::vector<T>* diagonal, const std::function<std::optional<Op>()>& mirror,
                                       Precision precision) const;

  /// Of M. With the rows of a tall one scaled, it serves only to judge the rank.
  [[nodiscard]] Factorization<T> qr(const QrSettings& settings, const std::optional<Equilibration>& given) const;

  /// Of a tall M, accurate in each row. `even` is a scaling in which its rows and columns are alike.
  [[nodiscard]] Factorization<T> graded_qr(const Equilibration& even) const;

  /// Of M in that scaling.
  [[nodiscard]] Factorization<T> svd(const std::shared_ptr<const PseudoInverse<T>>& inverse,
                                     const Equilibration& scaling) const;

 private:
  /// Scales a copy of M or K in place.
  [[nodiscard]] Equilibration scaled(const Tiled<T>& a, const std::optional<Equilibration>& given) const;
  template <class Solver>
  [[nodiscard]] Factorization<T> of_m(std::string method, const Exponents& rows, const Exponents& cols,
                                      const std::shared_ptr<Solver>& solver) const;

  Call* call_;
  const System<T>* system_;
};

}  // namespace tegula::detail
