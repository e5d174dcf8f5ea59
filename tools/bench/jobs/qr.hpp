// What the contenders for a QR factorization share.
#pragma once

#include <memory>
#include <vector>

#include "job.hpp"

namespace bench {

/// A random x, with A x computed without any contender. Collective.
struct QrProbe {
  explicit QrProbe(const Problem& source);

  const Problem& problem;
  Vector x;
  Vector ax;
};

using SharedProbe = std::shared_ptr<const QrProbe>;

/// A factorization with Q kept implicit. For a random x, |E x| / |A x| estimates |E| / |A| in the Frobenius norm, so
/// the check compares Q R x with A x, and Q^H Q R x with R x.
class QrTrial : public Trial {
 public:
  explicit QrTrial(SharedProbe probe) : probe_(std::move(probe)) {}

  [[nodiscard]] double error() override;

 protected:
  [[nodiscard]] const Problem& problem() const { return probe_->problem; }

 private:
  /// Products with the m x n R and the m x m Q. Every rank has the whole of each vector.
  [[nodiscard]] virtual Vector times_r(const Vector& x) = 0;
  [[nodiscard]] virtual Vector times_q(tg::Op op, const Vector& y) = 0;

  SharedProbe probe_;
};

/// op(Q) y, for reflectors in the form that `geqrf` leaves in an array without padding.
Vector apply_reflectors(const Library& lapack, Shape shape, void* reflectors, const Buffer& tau, tg::Op op,
                        const Vector& y);

std::vector<Contender> lapack_qr(const SharedProbe& probe, const Library& lapack);
Contender scalapack_qr(const SharedProbe& probe);
Contender cusolver_qr(const SharedProbe& probe);

}  // namespace bench
