#include "input.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace bench {

RandomMatrix::RandomMatrix(Type type, Shape shape, Structure structure, std::uint64_t seed)
    : type_(type),
      shape_(shape),
      structure_(structure),
      start_(seed << 56),
      epsilon_(epsilon(type)),
      spare_bits_(63 + std::ilogb(epsilon_)) {}

Vector RandomMatrix::times(const Ranks& ranks, const Vector& x) const {
  Vector y(shape_.rows);
  for (Index j = ranks.rank(); j < shape_.cols; j += ranks.count())
    for (Index i = 0; i < shape_.rows; ++i) y[i] += (*this)(i, j) * x[j];
  return ranks.sum(std::move(y));
}

Vector RandomMatrix::adjoint_times(const Ranks& ranks, const Vector& y) const {
  Vector x(shape_.cols);
  for (Index j = ranks.rank(); j < shape_.cols; j += ranks.count())
    for (Index i = 0; i < shape_.rows; ++i) x[j] += std::conj((*this)(i, j)) * y[i];
  return ranks.sum(std::move(x));
}

double RandomMatrix::expected_norm() const {
  const double variance = is_complex(type_) ? 2.0 / 3 : 1.0 / 3;
  return std::sqrt(variance) * (std::sqrt(shape_.rows) + std::sqrt(shape_.cols));
}

Vector random_vector(Type type, Index size, std::uint64_t seed) {
  const RandomMatrix column(type, {size, 1}, Structure::general, seed);
  Vector x(size);
  for (Index i = 0; i < size; ++i) x[i] = column(i, 0);
  return x;
}

double norm(const Vector& x) {
  double squares = 0;
  for (const Number& entry : x) squares += std::norm(entry);
  return std::sqrt(squares);
}

Vector difference(Vector x, const Vector& y) {
  std::ranges::transform(x, y, x.begin(), std::minus{});
  return x;
}

}  // namespace bench
