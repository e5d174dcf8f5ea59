#include "codelets/cpu/far_field.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "codelets/cpu/entrywise.hpp"
#include "codelets/cpu/spectral.hpp"

namespace tegula::detail::cpu {
namespace {

/// The zeros of a Chebyshev polynomial, and their weights in the barycentric formula.
template <std::size_t Count>
struct Chebyshev {
  std::array<double, Count> zeros;
  std::array<double, Count> weights;

  static const Chebyshev& get() {
    static const Chebyshev points = [] {
      Chebyshev made{};
      for (std::size_t k = 0; k < Count; ++k) {
        const double angle = std::numbers::pi * static_cast<double>((2 * k) + 1) / (2 * Count);
        made.zeros[k] = std::cos(angle);
        made.weights[k] = k % 2 == 0 ? std::sin(angle) : -std::sin(angle);
      }
      return made;
    }();
    return points;
  }
};

}  // namespace

template <std::floating_point R>
double FarField<R>::reach() {
  static const double value = std::cosh(std::acosh(2 / double{std::numeric_limits<R>::epsilon()}) / nodes);
  return value;
}

// Beside the plain product, runs of c out of n roots cost nodes / c for the far poles and reach c / n for the near.
template <std::floating_point R>
Index FarField<R>::best_count(const Cauchy& m) {
  return std::lround(std::sqrt(static_cast<double>(nodes * std::ssize(m.origins)) / reach()));
}

template <std::floating_point R>
FarField<R>::FarField(const Cauchy& m, Index first, Index count)
    : m_(&m),
      first_(first),
      count_(count),
      origin_(m.origins[first + (count / 2)]),
      middle_((place_of_root(first + count - 1) + place_of_root(first)) / 2),
      radius_((place_of_root(first + count - 1) - place_of_root(first)) / 2),
      near_begin_(poles_before(middle_ - (reach() * radius_))),
      near_end_(poles_before(middle_ + (reach() * radius_))) {
  nodes_.origins.assign(nodes, origin_);
  for (const double zero : Chebyshev<nodes>::get().zeros) nodes_.offsets.push_back(middle_ + (radius_ * zero));
  nodes_.scales.assign(nodes, radius_);  // That keeps both factors within the range of single precision.
}

template <std::floating_point R>
double FarField<R>::place_of_root(Index j) const {
  return gap(m_->squared, m_->origins[j], origin_) + m_->offsets[j];
}

template <std::floating_point R>
Index FarField<R>::poles_before(double place) const {
  const auto is_before = [&](double pole) { return gap(m_->squared, pole, origin_) < place; };
  return std::ranges::partition_point(m_->poles, is_before) - m_->poles.begin();
}

template <std::floating_point R>
void FarField<R>::sample(Index row, Block<R> out) const {
  const Index begin = std::clamp<Index>(near_begin_ - row, 0, out.rows);
  const Index end = std::clamp<Index>(near_end_ - row, 0, out.rows);
  if (begin > 0) simd::generate(*m_, row, nodes_, 0, out.row_range(0, begin));
  fill<R>(0, 0, 0, out.row_range(begin, end - begin));
  if (end < out.rows) simd::generate(*m_, row + end, nodes_, 0, out.row_range(end, out.rows - end));
}

template <std::floating_point R>
void FarField<R>::interpolate(Block<R> out) const {
  constexpr double nearly_zero = 0x1p-80;
  const auto& [zeros, weights] = Chebyshev<nodes>::get();
  for (Index j = 0; j < out.cols; ++j) {
    const double x = (place_of_root(first_ + j) - middle_) / radius_;
    std::array<double, nodes> terms;
    for (std::size_t k = 0; k < nodes; ++k) terms[k] = weights[k] / (x == zeros[k] ? nearly_zero : x - zeros[k]);
    const double factor = m_->scales[first_ + j] / (radius_ * std::reduce(terms.begin(), terms.end()));
    std::ranges::transform(terms, &out(0, j), [factor](double term) { return static_cast<R>(factor * term); });
  }
}

template class FarField<float>;
template class FarField<double>;

}  // namespace tegula::detail::cpu
