#include "tools/cli/batch_residuals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace tegula::cli {
namespace {

template <class Entry>
Small tabulated(Index rows, Index cols, const Entry& entry) {
  Small a{rows, cols};
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = entry(i, j);
  }
  return a;
}

Small adjoint_of(const Small& a) {
  return tabulated(a.cols, a.rows, [&](Index i, Index j) { return std::conj(a(j, i)); });
}

Small operator*(const Small& a, const Small& b) {
  return tabulated(a.rows, b.cols, [&](Index i, Index j) {
    Small::Entry sum = 0;
    for (Index k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
}

Small operator+(const Small& a, const Small& b) {
  return tabulated(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) + b(i, j); });
}

Small operator-(const Small& a, const Small& b) {
  return tabulated(a.rows, a.cols, [&](Index i, Index j) { return a(i, j) - b(i, j); });
}

Small diagonal_of(const Small& values, Index rows, Index cols) {
  return tabulated(rows, cols, [&](Index i, Index j) { return i == j && i < values.rows ? values(i, 0) : 0; });
}

long double norm_of(const Small& a) {
  long double most = 0;
  for (Index j = 0; j < a.cols; ++j) {
    long double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += std::sqrt(std::norm(a(i, j)));
    if (std::isnan(sum)) return HUGE_VALL;
    most = std::max(most, sum);
  }
  return most;
}

double ratio_of(const Small& error, long double explained) {
  const long double size = norm_of(error);
  return size == 0 ? 0 : static_cast<double>(size / explained);
}

double skew_of(const Small& q, double unit) {
  const Small identity = tabulated(q.cols, q.cols, [](Index i, Index j) { return i == j ? 1 : 0; });
  return ratio_of(identity - adjoint_of(q) * q, unit);
}

long double modulus(Small::Entry x) { return std::sqrt(std::norm(x)); }

Small moduli_of(const Small& a) {
  return tabulated(a.rows, a.cols, [&](Index i, Index j) { return modulus(a(i, j)); });
}

/// The largest quotient of two entries in the same place.
double worst_ratio(const Small& errors, const Small& terms, double unit) {
  long double worst = 0;
  for (std::size_t k = 0; k < errors.entries.size(); ++k) {
    const long double error = modulus(errors.entries[k]);
    if (std::isnan(error)) return HUGE_VAL;
    if (error > 0) worst = std::max(worst, error / (terms.entries[k].real() * unit));
  }
  return static_cast<double>(worst);
}

/// Overwrites A with the L of its elimination with complete pivoting, in the order of A's rows and columns. L has the
/// same range, but heavy rows no longer hide the light ones in every column. Returns the moduli of the terms of L.
Small eliminate(Small& a) {
  Small terms = moduli_of(a);
  std::vector<Index> open(a.cols);
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    Index p = 0;
    Index q = open.front();
    for (const Index j : open) {
      for (Index i = 0; i < a.rows; ++i) {
        if (std::norm(a(i, j)) > std::norm(a(p, q))) std::tie(p, q) = std::pair(i, j);
      }
    }
    std::erase(open, q);
    if (std::norm(a(p, q)) == 0) break;
    for (const Index j : open) {
      const Small::Entry multiplier = a(p, j) / a(p, q);
      for (Index i = 0; i < a.rows; ++i) {
        a(i, j) -= a(i, q) * multiplier;
        terms(i, j) += terms(i, q) * modulus(multiplier);
      }
      a(p, j) = terms(p, j) = 0;
    }
  }
  return terms;
}

}  // namespace

std::vector<Residual> qr_residuals(const Small& a, const Small& q, const Small& r, double unit) {
  return {{"reconstruction", ratio_of(a - q * r, norm_of(a) * unit)}, {"orthogonality", skew_of(q, unit)}};
}

std::vector<Residual> solve_residuals(const Small& a, const Small& b, const Small& x, double unit) {
  const Small error = b - a * x;
  const Small terms = (moduli_of(a) * moduli_of(x)) + moduli_of(b);
  if (a.rows <= a.cols) return {{"residual", worst_ratio(error, terms, unit)}};
  Small l = a;
  const Small terms_of_l = eliminate(l);
  const Small explained = (adjoint_of(moduli_of(l)) * terms) + (adjoint_of(terms_of_l) * moduli_of(error));
  return {{"optimality", worst_ratio(adjoint_of(l) * error, explained, unit)}};
}

std::vector<Residual> eigh_residuals(Small a, Uplo uplo, const Small& values, const Small& x, double unit) {
  a = tabulated(a.rows, a.cols, [&](Index i, Index j) {
    if (i == j) return Small::Entry(a(i, i).real());
    return (i > j) == (uplo == Uplo::lower) ? a(i, j) : std::conj(a(j, i));
  });
  return {{"residual", ratio_of(a * x - x * diagonal_of(values, x.cols, x.cols), norm_of(a) * unit)},
          {"orthogonality", skew_of(x, unit)}};
}

std::vector<Residual> svd_residuals(const Small& a, const Small& values, const Small& u, const Small& vh, double unit) {
  const Small s = diagonal_of(values, u.cols, vh.rows);
  const Small v = adjoint_of(vh);
  const long double explained = norm_of(a) * unit;
  const Residual skew{"orthogonality", std::max(skew_of(u, unit), skew_of(v, unit))};
  if (values.rows == std::min(a.rows, a.cols)) return {{"reconstruction", ratio_of(a - u * s * vh, explained)}, skew};
  const double right = ratio_of(adjoint_of(a) * u - v * s, explained);
  return {{"residual", std::max(ratio_of(a * v - u * s, explained), right)}, skew};
}

}  // namespace tegula::cli
