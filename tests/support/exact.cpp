#include "tests/support/exact.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <cmath>

namespace tegula::test {
namespace {

using Rationals = std::vector<std::vector<mpq_class>>;

/// The real matrix [Re -Im; Im Re], or just the real part of a real problem.
Dense as_real(const Dense& a, bool complex) {
  if (!complex) return a;
  return {2 * a.rows, 2 * a.cols, [&](Index i, Index j) {
            const Wide x = a(i % a.rows, j % a.cols);
            return i / a.rows == j / a.cols ? x.real() : (i < a.rows ? -x.imag() : x.imag());
          }};
}

/// Gauss-Jordan elimination of [K C]. Says whether K is regular.
bool eliminate(Rationals& rows) {
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto pivot =
        std::find_if(rows.begin() + static_cast<Index>(k), rows.end(), [k](const auto& row) { return row[k] != 0; });
    if (pivot == rows.end()) return false;
    std::swap(rows[k], *pivot);
    for (std::size_t j = rows[k].size(); j-- > k;) rows[k][j] /= rows[k][k];
    for (auto& row : rows) {
      if (&row == &rows[k] || row[k] == 0) continue;
      for (std::size_t j = row.size(); j-- > k;) row[j] -= row[k] * rows[k][j];
    }
  }
  return true;
}

double size_of(Wide x) { return std::abs(x.real()) + std::abs(x.imag()); }

}  // namespace

// A rectangular problem is [I A; A^T 0] [r; x] = [b; 0], or [0 A; A^T I] [y; x] = [b; 0].
std::optional<Dense> exact_solution(const Dense& a, const Dense& b) {
  const auto has_imaginary_part = [](Wide x) { return x.imag() != 0; };
  const bool complex =
      std::ranges::any_of(a.entries, has_imaginary_part) || std::ranges::any_of(b.entries, has_imaginary_part);
  const Dense real = as_real(a, complex);
  const Dense sides = as_real(b, complex);
  const Index m = real.rows;
  const Index n = real.cols;
  const Index first = m == n ? 0 : m;
  const auto entry = [&](Index i, Index j) -> Wide {
    if (j >= first + n) return i < m ? sides(i, j - first - n) : 0;
    if (i < m && j >= first) return real(i, j - first);
    if (i >= m && j < first) return real(j, i - m);
    return i == j && (i < m) == (m > n) ? 1 : 0;
  };
  Rationals rows(static_cast<std::size_t>(first + n));
  for (Index i = 0; auto& row : rows) {
    for (Index j = 0; j < first + n + b.cols; ++j) row.emplace_back(entry(i, j).real());
    ++i;
  }
  if (!eliminate(rows)) return std::nullopt;
  const auto x = [&](Index i, Index j) { return rows.begin()[first + i].begin()[first + n + j].get_d(); };
  return Dense(a.cols, b.cols, [&](Index i, Index j) { return Wide(x(i, j), complex ? x(a.cols + i, j) : 0); });
}

double exact_backward_error(const Dense& a, const Dense& b, const Dense& x) {
  double most = 0;
  for (Index j = 0; j < b.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      mpq_class re = b(i, j).real();
      mpq_class im = b(i, j).imag();
      double terms = size_of(b(i, j));
      for (Index k = 0; k < a.cols; ++k) {
        re -= (mpq_class(a(i, k).real()) * x(k, j).real()) - (mpq_class(a(i, k).imag()) * x(k, j).imag());
        im -= (mpq_class(a(i, k).real()) * x(k, j).imag()) + (mpq_class(a(i, k).imag()) * x(k, j).real());
        terms += size_of(a(i, k)) * size_of(x(k, j));
      }
      if (terms > 0) most = std::max(most, size_of({re.get_d(), im.get_d()}) / terms);
    }
  }
  return most;
}

double normwise_error(const Dense& x, const Dense& expected) {
  double most = 0;
  for (Index j = 0; j < x.cols; ++j) {
    double error = 0;
    double size = 0;
    for (Index i = 0; i < x.rows; ++i) {
      error = std::max(std::abs(x(i, j) - expected(i, j)), error);
      size = std::max(size, std::abs(expected(i, j)));
    }
    if (error != 0) most = std::max(error / size, most);
  }
  return std::isnan(norm1(x)) ? HUGE_VAL : most;
}

double entrywise_error(const Dense& x, const Dense& expected) {
  double most = 0;
  for (std::size_t k = 0; k < x.entries.size(); ++k) {
    if (expected.entries[k] != 0.0)
      most = std::max(most, std::abs(x.entries[k] - expected.entries[k]) / std::abs(expected.entries[k]));
  }
  return std::isnan(norm1(x)) ? HUGE_VAL : most;
}

Dense from_rows(const std::vector<std::vector<Wide>>& rows) {
  return {std::ssize(rows), std::ssize(rows.front()), [&](Index i, Index j) { return rows.begin()[i].begin()[j]; }};
}

}  // namespace tegula::test
