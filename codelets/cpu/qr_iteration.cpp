// Implicit QR steps: Francis's for a tridiagonal matrix, and Golub and Kahan's for a bidiagonal one.
#include "codelets/cpu/qr_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <tegula/error.hpp>

namespace tegula::detail::cpu {
namespace {

/// The rotation that takes (x, y) to (r, 0).
struct Turn {
  double c = 1;
  double s = 0;
  double r;

  Turn(double x, double y) : r(std::sqrt((x * x) + (y * y))) {
    if (r < 0x1p-450) r = std::hypot(x, y);
    if (r < std::numeric_limits<double>::min()) return;
    c = x / r;
    s = y / r;
  }

  void apply(double& x, double& y) const {
    const double first = x;
    x = (c * first) + (s * y);
    y = (c * y) - (s * first);
  }

  void apply(Block<double> z, Index x, Index y) const {
    for (Index i = 0; i < z.rows; ++i) apply(z(i, x), z(i, y));
  }
};

/// For entries up to about one.
struct Iteration {
  bool bidiagonal;
  double* d;
  double* e;
  Block<double> right;
  Block<double> left;

  /// An entry is dropped beside its neighbours, so that small blocks keep their digits, or beside the whole if that
  /// takes long. Among singular values that agree to rounding, a step makes errors of a few roundings, so the bound
  /// then creeps up.
  void diagonalize() const {
    const double rounding = std::numeric_limits<double>::epsilon() / (bidiagonal ? 1 : 4);
    constexpr int patience = 20;
    int steps = 0;
    const auto vanishes = [&](double x, double one, double other) {
      const double floor = steps < patience ? 0x1p-400 : rounding * (1 + ((steps - patience) / 4.0));
      return std::abs(x) <= std::max(rounding * (std::abs(one) + std::abs(other)), floor);
    };
    for (Index bottom = right.cols - 1; bottom > 0;) {
      Index top = bottom;
      while (top > 0 && !vanishes(e[top - 1], d[top - 1], d[top])) --top;
      if (top > 0) e[top - 1] = 0;
      if (top == bottom) {
        --bottom;
        steps = 0;
        continue;
      }
      Index zero = bidiagonal ? bottom : -1;
      while (zero >= top && !vanishes(d[zero], zero > top ? e[zero - 1] : 0, zero < bottom ? e[zero] : 0)) --zero;
      if (zero >= top) {
        zero == bottom ? clear_column(top, zero) : clear_row(zero, bottom);
      } else {
        bidiagonal ? bidiagonal_step(top, bottom) : tridiagonal_step(top, bottom);
      }
      if (++steps > 10 * patience) throw NumericalError("the QR iteration did not converge");
    }
  }

  /// With Wilkinson's shift.
  void tridiagonal_step(Index top, Index bottom) const {
    const double half = (d[bottom - 1] - d[bottom]) / 2;
    const double coupling = e[bottom - 1] * e[bottom - 1];
    double x = d[top] - d[bottom] + (coupling / (half + std::copysign(std::sqrt((half * half) + coupling), half)));
    double y = e[top];
    for (Index k = top; k < bottom; ++k) {
      const Turn g(x, y);
      if (k > top) e[k - 1] = g.r;
      const double change = (g.s * (d[k + 1] - d[k])) + (2 * g.c * e[k]);
      d[k] += g.s * change;
      d[k + 1] -= g.s * change;
      x = e[k] = (g.c * change) - e[k];
      if (k + 1 < bottom) {
        y = g.s * e[k + 1];
        e[k + 1] *= g.c;
      }
      g.apply(right, k, k + 1);
    }
  }

  /// With Wilkinson's shift for B^T B, whose differences of squares are taken as products.
  void bidiagonal_step(Index top, Index bottom) const {
    const auto excess = [&](double on, double above) {  // Of a column's sum of squares over that of the last.
      return ((on - d[bottom]) * (on + d[bottom])) + ((above - e[bottom - 1]) * (above + e[bottom - 1]));
    };
    const double half = excess(d[bottom - 1], bottom - 1 > top ? e[bottom - 2] : 0) / 2;
    const double coupling = d[bottom - 1] * e[bottom - 1];
    double x =
        (excess(d[top], 0) + (coupling * (coupling / (half + std::copysign(Turn(half, coupling).r, half))))) / d[top];
    double y = e[top];
    for (Index k = top; k < bottom; ++k) {
      const Turn g(x, y);
      if (k > top) e[k - 1] = g.r;
      double below = 0;
      g.apply(d[k], e[k]);
      g.apply(below, d[k + 1]);
      const Turn h(d[k], below);
      d[k] = h.r;
      h.apply(e[k], d[k + 1]);
      x = e[k];
      y = 0;
      if (k + 1 < bottom) h.apply(y, e[k + 1]);
      g.apply(right, k, k + 1);
      h.apply(left, k, k + 1);
    }
  }

  /// These split the matrix at a zero on its diagonal, which no shift would pass.
  void clear_column(Index top, Index zero) const {
    d[zero] = 0;
    double rest = std::exchange(e[zero - 1], 0);
    for (Index k = zero - 1; k >= top; --k) {
      const Turn g(d[k], std::exchange(rest, 0));
      d[k] = g.r;
      if (k > top) g.apply(e[k - 1], rest);
      g.apply(right, k, zero);
    }
  }

  void clear_row(Index zero, Index bottom) const {
    d[zero] = 0;
    double rest = std::exchange(e[zero], 0);
    for (Index k = zero + 1; k <= bottom; ++k) {
      const Turn g(d[k], std::exchange(rest, 0));
      d[k] = g.r;
      if (k < bottom) g.apply(e[k], rest);
      g.apply(left, k, zero);
    }
  }
};

}  // namespace

template <std::floating_point R>
Spectrum iterate(const Diagonals& t, Index begin, Index end, std::span<const Block<R>> bases) {
  const Index n = end - begin;
  Spectrum found{begin, {t.d.begin() + begin, t.d.begin() + end}, {}, {}};
  std::vector<double> beside(t.e.begin() + begin, t.e.begin() + end - 1);
  if (begin > 0 && !t.bidiagonal) found.values.front() -= std::abs(t.e.begin()[begin - 1]);
  if (end < std::ssize(t.d)) found.values.back() -= t.bidiagonal ? found.values.back() : std::abs(t.e.begin()[end - 1]);
  double largest = 0;
  for (const auto* entries : {&found.values, &beside}) {
    for (const double x : *entries) largest = std::max(largest, std::abs(x));
  }
  const double scale = std::ldexp(1.0, largest > 0 ? -std::clamp(std::ilogb(largest), -1000, 1000) : 0);
  for (auto* entries : {&found.values, &beside}) {
    for (double& x : *entries) x *= scale;
  }

  // The first and the last row of the right basis, and then the bases.
  std::array<double, ((2 * most_iterated) + 2) * most_iterated> storage{};
  const Index rows = 2 + (std::ssize(bases) * n);
  const Block<double> z{storage.data(), rows, n, rows};
  z(0, 0) = z(1, n - 1) = 1;
  for (Index i = 2; i < rows; ++i) z(i, (i - 2) % n) = 1;
  const Block<double> right = z.row_range(0, std::min(rows, 2 + n));
  Iteration{t.bidiagonal, found.values.data(), beside.data(), right, z.row_range(right.rows, rows - right.rows)}
      .diagonalize();

  found.first.reserve(found.values.size());
  found.last.reserve(found.values.size());
  for (Index j = 0; double& value : found.values) {
    for (Index i = 0; i < right.rows && t.bidiagonal && value < 0; ++i) z(i, j) = -z(i, j);
    value = (t.bidiagonal ? std::abs(value) : value) / scale;
    found.first.push_back(z(0, j));
    found.last.push_back(z(1, j));
    for (const double* entry = &z(2, j); const Block<R>& basis : bases) {
      for (Index i = 0; i < n; ++i) basis(i, j) = static_cast<R>(*entry++);
    }
    ++j;
  }
  return found;
}

template Spectrum iterate(const Diagonals&, Index, Index, std::span<const Block<float>>);
template Spectrum iterate(const Diagonals&, Index, Index, std::span<const Block<double>>);

}  // namespace tegula::detail::cpu
