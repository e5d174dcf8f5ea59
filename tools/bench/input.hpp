// The random input, and the arithmetic of checks. None of it calls a contender.
#pragma once

#include <cmath>
#include <cstdint>

#include "ranks.hpp"
#include "scalars.hpp"

namespace bench {

struct Shape {
  Index rows = 0;
  Index cols = 0;
};

enum class Structure {
  general,
  hermitian,
  positive_definite,  ///< Hermitian, with a constant diagonal.
};

/// Real and imaginary parts uniform in [-1, 1), exact in the given type. An entry is a hash of its place, so any
/// layout can be filled again at any time, and no pristine copy takes up host memory.
class RandomMatrix {
 public:
  RandomMatrix(Type type, Shape shape, Structure structure = Structure::general, std::uint64_t seed = 0);
  /// A square one whose singular values, or eigenvalues if it is Hermitian, are 1, 1/2, 1/3 and so on. It is the matrix
  /// that the cosine transform makes of those, with a random phase for each row and column.
  static RandomMatrix harmonic(Type type, Index order, Structure structure);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Shape shape() const { return shape_; }

  [[nodiscard]] Number operator()(Index i, Index j) const {
    if (!cosine_sums_.empty()) return harmonic_entry(i, j);
    if (structure_ == Structure::general || i > j) return random_entry(i, j);
    if (i < j) return std::conj(random_entry(j, i));
    return structure_ == Structure::hermitian ? random_entry(i, i).real() : diagonal_;
  }

  /// Matrix k of a batch that starts with this one.
  [[nodiscard]] RandomMatrix in_batch(Index k) const {
    RandomMatrix later = *this;
    later.start_ += 2 * static_cast<std::uint64_t>(k * shape_.rows * shape_.cols);
    return later;
  }

  /// A x and A^H y, for vectors that every rank holds. Collective.
  [[nodiscard]] Vector times(const Ranks& ranks, const Vector& x) const;
  [[nodiscard]] Vector adjoint_times(const Ranks& ranks, const Vector& y) const;

  /// What the largest singular value tends to, unless the matrix is positive definite: the entries' deviation times
  /// sqrt(m) + sqrt(n).
  [[nodiscard]] double expected_norm() const;

 private:
  [[nodiscard]] Number harmonic_entry(Index i, Index j) const;

  [[nodiscard]] Number random_entry(Index i, Index j) const {
    const std::uint64_t place = start_ + (2 * static_cast<std::uint64_t>(i + (j * shape_.rows)));
    return {uniform(place), is_complex(type_) ? uniform(place + 1) : 0};
  }

  /// The output function of SplitMix64, cut to the digits of the type.
  [[nodiscard]] double uniform(std::uint64_t place) const {
    std::uint64_t z = (place + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return static_cast<double>(static_cast<std::int64_t>(z ^ (z >> 31)) >> spare_bits_) * epsilon_;
  }

  Type type_;
  Shape shape_;
  Structure structure_;
  std::uint64_t start_;
  double epsilon_;
  int spare_bits_;
  std::vector<double> cosine_sums_;
  Vector phases_;  ///< Of the rows, and then of the columns.
  /// Just above the norm of the other entries. A dominant diagonal would hide their errors from a check.
  double diagonal_ = std::ceil(1.25 * expected_norm()) + 1;
};

/// A vector that is independent of the input and of those with other seeds. The seed is positive.
Vector random_vector(Type type, Index size, std::uint64_t seed);

double norm(const Vector& x);

/// x - y.
Vector difference(Vector x, const Vector& y);

}  // namespace bench
