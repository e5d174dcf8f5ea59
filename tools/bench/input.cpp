#include "input.hpp"

#include <algorithm>
#include <functional>
#include <numbers>
#include <utility>

namespace bench {

RandomMatrix::RandomMatrix(Type type, Shape shape, Structure structure, std::uint64_t seed)
    : type_(type),
      shape_(shape),
      structure_(structure),
      start_(seed << 56),
      epsilon_(epsilon(type)),
      spare_bits_(63 + std::ilogb(epsilon_)) {}

RandomMatrix RandomMatrix::harmonic(Type type, Index order, Structure structure) {
  RandomMatrix a(type, {order, order}, structure);
  const auto n = static_cast<double>(order);
  std::vector<double> cosines(2 * order);
  for (Index m = 0; m < 2 * order; ++m) cosines[m] = std::cos(std::numbers::pi * static_cast<double>(m) / n);
  for (Index m = 0; m < 2 * order; ++m) {
    double sum = 0;
    for (Index k = order - 1; k > 0; --k) sum += cosines[k * m % (2 * order)] / static_cast<double>(k + 1);
    a.cosine_sums_.push_back((sum + 0.5) / n);
    const Number x = a.random_entry(structure == Structure::general ? m : m % order, 0);
    a.phases_.push_back(x == 0.0 ? 1 : x / std::abs(x));
  }
  return a;
}

Number RandomMatrix::harmonic_entry(Index i, Index j) const {
  const Number entry =
      phases_[i] * std::conj(phases_[shape_.rows + j]) * (cosine_sums_[std::abs(i - j)] + cosine_sums_[i + j + 1]);
  return with_type(type_, [&]<class T>(T) { return Number(narrow<T>(entry)); });
}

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
  if (!cosine_sums_.empty()) return 1;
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
