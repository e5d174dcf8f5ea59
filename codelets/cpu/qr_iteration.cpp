// Implicit QR steps with Wilkinson's shift.
#include "codelets/cpu/qr_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <tegula/error.hpp>

namespace tegula::detail::cpu {
namespace {

/// Chases one bulge from row `top` to row `bottom`, and turns the columns of `z` with it.
void qr_step(double* d, double* e, Index top, Index bottom, Block<double> z) {
  const double half = (d[bottom - 1] - d[bottom]) / 2;
  const double coupling = e[bottom - 1] * e[bottom - 1];
  double x = d[top] - d[bottom] + (coupling / (half + std::copysign(std::sqrt((half * half) + coupling), half)));
  double y = e[top];
  for (Index k = top; k < bottom; ++k) {
    double r = std::sqrt((x * x) + (y * y));
    if (r < 0x1p-450) r = std::hypot(x, y);
    if (k > top) e[k - 1] = r;
    const bool negligible = r < std::numeric_limits<double>::min();
    const double c = negligible ? 1 : x / r;
    const double s = negligible ? 0 : y / r;
    const double change = (s * (d[k + 1] - d[k])) + (2 * c * e[k]);
    d[k] += s * change;
    d[k + 1] -= s * change;
    x = e[k] = (c * change) - e[k];
    if (k + 1 < bottom) {
      y = s * e[k + 1];
      e[k + 1] *= c;
    }
    for (Index i = 0; i < z.rows; ++i) {
      const double left = z(i, k);
      z(i, k) = (c * left) + (s * z(i, k + 1));
      z(i, k + 1) = (c * z(i, k + 1)) - (s * left);
    }
  }
}

/// For entries up to about one. An entry is dropped beside its neighbours, so that small blocks keep their digits, or
/// beside the whole if that takes long.
void diagonalize(double* d, double* e, Block<double> z) {
  constexpr double rounding = std::numeric_limits<double>::epsilon() / 4;
  constexpr int patience = 20;
  int steps = 0;
  const auto splits = [&](Index k) {
    return std::abs(e[k]) <=
           std::max(rounding * (std::abs(d[k]) + std::abs(d[k + 1])), steps < patience ? 0x1p-400 : rounding);
  };
  for (Index bottom = z.cols - 1; bottom > 0;) {
    Index top = bottom;
    while (top > 0 && !splits(top - 1)) --top;
    if (top > 0) e[top - 1] = 0;
    if (top == bottom) {
      --bottom;
      steps = 0;
    } else if (++steps > 5 * patience) {
      throw NumericalError("the QR iteration did not converge");
    } else {
      qr_step(d, e, top, bottom, z);
    }
  }
}

}  // namespace

template <std::floating_point R>
Spectrum iterate(const Diagonals& t, Index begin, Index end, Block<R> basis) {
  const Index n = end - begin;
  Spectrum found{begin, {t.d.begin() + begin, t.d.begin() + end}, {}, {}};
  std::vector<double> beside(t.e.begin() + begin, t.e.begin() + end - 1);
  if (begin > 0) found.values.front() -= std::abs(t.e.begin()[begin - 1]);
  if (end < std::ssize(t.d)) found.values.back() -= std::abs(t.e.begin()[end - 1]);
  double largest = 0;
  for (const auto* entries : {&found.values, &beside}) {
    for (const double x : *entries) largest = std::max(largest, std::abs(x));
  }
  const double scale = std::ldexp(1.0, largest > 0 ? -std::clamp(std::ilogb(largest), -1000, 1000) : 0);
  for (auto* entries : {&found.values, &beside}) {
    for (double& x : *entries) x *= scale;
  }

  // The first and the last row, and then the basis.
  std::array<double, (most_iterated + 2) * most_iterated> storage{};
  const Block<double> z{storage.data(), 2 + basis.rows, n, 2 + basis.rows};
  z(0, 0) = z(1, n - 1) = 1;
  for (Index i = 0; i < basis.rows; ++i) z(2 + i, i) = 1;
  diagonalize(found.values.data(), beside.data(), z);

  for (double& value : found.values) value /= scale;
  found.first.reserve(found.values.size());
  found.last.reserve(found.values.size());
  for (Index j = 0; j < n; ++j) {
    found.first.push_back(z(0, j));
    found.last.push_back(z(1, j));
    for (Index i = 0; i < basis.rows; ++i) basis(i, j) = static_cast<R>(z(2 + i, j));
  }
  return found;
}

template Spectrum iterate(const Diagonals&, Index, Index, Block<float>);
template Spectrum iterate(const Diagonals&, Index, Index, Block<double>);

}  // namespace tegula::detail::cpu
