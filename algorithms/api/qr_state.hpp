// What a `Qr` holds.
#pragma once

#include "algorithms/qr/factors.hpp"

namespace tegula::detail {

template <Scalar T>
struct QrState {
  /// Where the factors lie, which makes them an operand of later calls.
  Region memory;
  QrFactors<T> factors;
  Report report;
  /// A itself, for `solve` and `rank` to start from where the factors may have lost what they need.
  std::optional<Tiled<T>> kept;
  bool tiny_rows = false;

  [[nodiscard]] Index rows() const { return factors.matrix().rows(); }
  [[nodiscard]] Index cols() const { return factors.matrix().cols(); }
  [[nodiscard]] const Distribution& distribution() const { return factors.matrix().distribution(); }
  [[nodiscard]] Call::Operand operand() const { return {"the factorization", &memory}; }
};

}  // namespace tegula::detail
