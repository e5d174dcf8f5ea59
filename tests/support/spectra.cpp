#include "tests/support/spectra.hpp"

#include <algorithm>
#include <cmath>

extern "C" void zheev_(const char*, const char*, const int*, void*, const int*, double*, void*, const int*, double*,
                       int*, std::size_t, std::size_t);

extern "C" void zgesvd_(const char*, const char*, const int*, const int*, void*, const int*, double*, void*, const int*,
                        void*, const int*, void*, const int*, double*, int*, std::size_t, std::size_t);

namespace tegula::test {
namespace {

/// Moduli from one down, for matrices that are made from their values.
std::vector<std::pair<std::string, Values>> spectra(Type type, Index n) {
  const double eps = epsilon(type);
  const auto last = static_cast<double>(n - 1);
  const std::vector<std::pair<std::string, std::function<double(double)>>> laws{
      {"even", [&](double k) { return 1 - (k / last); }},
      {"geometric", [&](double k) { return std::pow(eps, k / last); }},
      {"halving", [](double k) { return std::exp2(-k); }},
      {"clustered at zero", [&](double k) { return k == 0 ? 1 : eps; }},
      {"clustered at one", [&](double k) { return k == last ? eps : 1 - (k * eps); }},
      {"repeated", [](double k) { return 1 / (1 + std::floor(k / 9)); }},
      {"half the rank", [&](double k) { return std::max(1 - (2 * k / last), 0.0); }}};
  std::vector<std::pair<std::string, Values>> all;
  for (const auto& [name, law] : laws) {
    all.emplace_back(name, Values());
    for (Index k = 0; k < n; ++k) all.back().second.push_back(law(static_cast<double>(k)));
  }
  return all;
}

Dense hermitian_part(const Dense& a) { return Wide{0.5} * (a - Wide{-1} * op(Op::adjoint, a)); }

/// Those that need no particular shape.
std::vector<Named> plain_families(Type type, Index rows, Index cols) {
  const Dense x = noise(type, std::max(rows, cols), 1);
  const auto graded = [&](Index i) { return x(i, 0) * std::exp2(-static_cast<double>(i) / 2); };
  return {{"zero", {rows, cols}},
          {"identity", eye(rows, cols)},
          {"ones", {rows, cols, [](Index, Index) { return 1.0; }}},
          {"graded of rank one", {rows, cols, [&](Index i, Index j) { return graded(i) * std::conj(graded(j)); }}},
          {"diagonal", {rows, cols, [&](Index i, Index j) { return i == j ? x(i, 0) : 0; }}},
          {"second difference", second_difference(x.rows).block(0, 0, rows, cols)},
          {"glued Wilkinson", glued_wilkinson(x.rows, std::sqrt(epsilon(type))).block(0, 0, rows, cols)},
          {"near overflow", huge(type) * noise(type, rows, cols)},
          {"near underflow", (1 / huge(type)) * noise(type, rows, cols)}};
}

}  // namespace

Dense rounded(Type type, Dense a) {
  if (epsilon(type) < 1e-10) return a;
  for (Wide& x : a.entries) x = std::complex<float>(x);
  return a;
}

Dense unitary(Type type, Index n, unsigned seed) {
  Dense q = eye(n, n);
  for (unsigned k = 0; k < 4; ++k) {
    const Dense v = noise(type, n, 1, seed + k);
    const Dense vh = op(Op::adjoint, v);
    q = q - (2.0 / (vh * v)(0, 0)) * (v * (vh * q));
  }
  return q;
}

Dense with_eigenvalues(Type type, const Values& values) {
  const Index n = std::ssize(values);
  const Dense q = unitary(type, n, 1);
  return rounded(type, hermitian_part(q * diagonal_matrix(values, n, n) * op(Op::adjoint, q)));
}

Dense diagonal_matrix(const Values& values, Index rows, Index cols) {
  Dense d(rows, cols);
  for (Index k = 0; const double value : values) {
    d(k, k) = value;
    ++k;
  }
  return d;
}

Dense glued_wilkinson(Index order, double glue) {
  return {order, order, [&](Index i, Index j) {
            if (i == j) return static_cast<double>(std::abs((i % 21) - 10));
            return std::abs(i - j) > 1 ? 0 : (std::max(i, j) % 21 == 0 ? glue : 1);
          }};
}

std::vector<Named> hermitian_families(Type type, Index n) {
  std::vector<Named> all = plain_families(type, n, n);
  const Dense q = unitary(type, n, 1);
  for (auto [name, values] : spectra(type, n)) {
    for (std::size_t k = 0; k < values.size(); k += 3) values[k] = -values[k];
    all.push_back({name, q * diagonal_matrix(values, n, n) * op(Op::adjoint, q)});
  }
  for (Named& family : all) family.matrix = rounded(type, hermitian_part(family.matrix));
  return all;
}

std::vector<Named> general_families(Type type, Index rows, Index cols) {
  std::vector<Named> all = plain_families(type, rows, cols);
  const Dense a = noise(type, rows, cols);
  all.push_back({"zero columns", scaled(a, nullptr, [](Index j) { return j % 3 == 0 ? 1 : 0; })});
  all.push_back({"shift", {rows, cols, [](Index i, Index j) { return static_cast<double>(j == i + 1); }}});
  all.push_back({"bidiagonal", {rows, cols, [&](Index i, Index j) { return j == i + 1 || j == i ? a(i, j) : 0; }}});
  const Dense u = unitary(type, rows, 1);
  const Dense v = unitary(type, cols, 5);
  for (const auto& [name, values] : spectra(type, std::min(rows, cols)))
    all.push_back({name, u * diagonal_matrix(values, rows, cols) * v});
  for (Named& family : all) family.matrix = rounded(type, family.matrix);
  return all;
}

// Sizes come in groups so far apart that each has the values of its diagonal block of R, to all digits.
Graded graded_matrix(Type type, Index rows, Index cols) {
  constexpr Index groups = 3;
  const double gap = std::exp2(std::ilogb(epsilon(type)) * 2 / 3);
  const Dense plain = rounded(type, noise(type, rows, cols) - Wide{2 * std::sqrt(rows)} * eye(rows, cols));
  const auto size = [&](Index j) { return std::pow(gap, (groups - 1) - (j % groups)); };
  Graded graded{scaled(plain, nullptr, size), {}};
  Dense rest = plain;
  for (Index first = groups - 1; first >= 0; --first) {
    const Dense group(rows, (cols - first + groups - 1) / groups,
                      [&](Index i, Index j) { return rest(i, first + (j * groups)); });
    for (const double value : lapack_singular_values(group)) graded.values.push_back(value * size(first));
    rest = rest - group * lapack_solution(group, rest);
  }
  return graded;
}

void expect_relative(Type type, const Values& values, const Values& expected) {
  ASSERT_EQ(values.size(), expected.size());
  Values shares(values.size());
  std::ranges::transform(values, expected, shares.begin(), std::divides());
  expect_values(type, shares, Values(values.size(), 1), std::ssize(values));
}

Values lapack_eigenvalues(Dense a) {
  const auto n = static_cast<int>(a.rows);
  const int lda = std::max(n, 1);
  const int length = 64 * lda;
  Values values(static_cast<std::size_t>(n));
  std::vector<Wide> work(static_cast<std::size_t>(length));
  Values reals(work.size());
  int info = 0;
  zheev_("N", "L", &n, a.entries.data(), &lda, values.data(), work.data(), &length, reals.data(), &info, 1, 1);
  EXPECT_EQ(info, 0);
  return values;
}

Values lapack_singular_values(Dense a) {
  const auto [m, n] = std::array{static_cast<int>(a.rows), static_cast<int>(a.cols)};
  const int lda = std::max(m, 1);
  const int length = 64 * (m + n + 1);
  Values values(static_cast<std::size_t>(std::min(m, n)));
  std::vector<Wide> work(static_cast<std::size_t>(length));
  Values reals(work.size());
  a.entries.resize(a.entries.size() + lda);  // OpenBLAS 0.3.21 reads one entry past a row.
  int info = 0;
  zgesvd_("N", "N", &m, &n, a.entries.data(), &lda, values.data(), nullptr, &lda, nullptr, &lda, work.data(), &length,
          reals.data(), &info, 1, 1);
  EXPECT_EQ(info, 0);
  return values;
}

void expect_values(Type type, const Values& values, const Values& expected, Index size, double scale) {
  ASSERT_EQ(values.size(), expected.size());
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  Dense error(1, std::ssize(values));
  std::ranges::transform(values, expected, error.entries.begin(), std::minus());
  EXPECT_LT(ratio(type, error, scale, size), threshold) << "values";
}

void expect_orthonormal(Type type, const Dense& q) {
  EXPECT_LT(ratio(type, eye(q.cols, q.cols) - op(Op::adjoint, q) * q, 1, q.rows), threshold) << "I - Q^H Q";
}

void expect_eigenpairs(Type type, const Dense& a, const Values& values, const Dense& x) {
  ASSERT_EQ(x.cols, std::ssize(values));
  EXPECT_TRUE(std::ranges::is_sorted(values));
  const Dense stretched = scaled(x, nullptr, [&](Index j) { return values[static_cast<std::size_t>(j)]; });
  EXPECT_LT(ratio(type, a * x - stretched, norm1(a), a.rows), threshold) << "A X - X L";
  expect_orthonormal(type, x);
}

void expect_triplets(Type type, const Dense& a, const Values& values, const Dense& u, const Dense& vh) {
  EXPECT_TRUE(std::ranges::is_sorted(values, std::greater()));
  EXPECT_TRUE(values.empty() || !std::signbit(values.back()));
  const Dense product = u * diagonal_matrix(values, u.cols, vh.rows) * vh;
  EXPECT_LT(ratio(type, a - product, norm1(a), std::max(a.rows, a.cols)), threshold) << "A - U S V^H";
  expect_orthonormal(type, u);
  expect_orthonormal(type, op(Op::adjoint, vh));
}

}  // namespace tegula::test
