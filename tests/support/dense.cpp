#include "tests/support/dense.hpp"

#include <cblas.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/scalars.hpp"

extern "C" void zgels_(const char*, const int*, const int*, const int*, void*, const int*, void*, const int*, void*,
                       const int*, int*, std::size_t);

extern "C" void zungqr_(const int*, const int*, const int*, void*, const int*, const void*, void*, const int*, int*);

namespace tegula::test {

Dense::Dense(Index m, Index n, const std::function<Wide(Index, Index)>& entry) : Dense(m, n) {
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) (*this)(i, j) = entry(i, j);
  }
}

Dense Dense::block(Index i, Index j, Index m, Index n) const {
  return {m, n, [&](Index p, Index q) { return (*this)(i + p, j + q); }};
}

void PrintTo(const Dense& a, std::ostream* out) {
  *out << a.rows << " x " << a.cols << " " << testing::PrintToString(a.entries);
}

Dense eye(Index rows, Index cols) {
  return {rows, cols, [](Index i, Index j) { return i == j ? 1.0 : 0.0; }};
}

Dense op(Op how, const Dense& a) {
  if (how == Op::none) return a;
  return {a.cols, a.rows, [&](Index i, Index j) { return how == Op::adjoint ? std::conj(a(j, i)) : a(j, i); }};
}

Dense operator*(const Dense& a, const Dense& b) {
  if (a.cols != b.rows) throw std::logic_error("the shapes of a product do not fit");
  Dense c(a.rows, b.cols);
  if (c.entries.empty() || a.cols == 0) return c;
  const Wide one = 1;
  const auto [m, n, k] = std::array{static_cast<int>(c.rows), static_cast<int>(c.cols), static_cast<int>(a.cols)};
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &one, a.entries.data(), m, b.entries.data(), k, &one,
              c.entries.data(), m);
  return c;
}

Dense operator*(Wide factor, const Dense& a) {
  return {a.rows, a.cols, [&](Index i, Index j) { return factor * a(i, j); }};
}

Dense operator-(const Dense& a, const Dense& b) {
  if (a.rows != b.rows || a.cols != b.cols) throw std::logic_error("the shapes of a difference do not fit");
  return {a.rows, a.cols, [&](Index i, Index j) { return a(i, j) - b(i, j); }};
}

double norm1(const Dense& a) {
  double most = 0;
  for (Index j = 0; j < a.cols; ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += std::abs(a(i, j));
    if (std::isnan(sum)) return sum;
    most = std::max(most, sum);
  }
  return most;
}

Dense noise(Type type, Index rows, Index cols, unsigned seed) {
  std::mt19937 engine(seed);
  const auto draw = [&] { return (static_cast<double>(engine() >> 8) * 0x1p-23) - 1; };
  const bool complex = type == Type::c64 || type == Type::c128;
  return {rows, cols, [&](Index, Index) { return Wide{draw(), complex ? draw() : 0}; }};
}

Dense integers(Type type, Index rows, Index cols, unsigned seed) {
  Dense a = Wide{8} * noise(type, rows, cols, seed);
  for (Wide& x : a.entries) x = {std::round(x.real()), std::round(x.imag())};
  return a;
}

Dense regular(Type type, Index n) { return noise(type, n, n) - Wide{8} * eye(n, n); }

Dense definite(Type type, Index n) {
  const Dense a = integers(type, n + 3, n);
  return op(Op::adjoint, a) * a - Wide{-64} * eye(n, n);
}

Dense second_difference(Index n) {
  return {n, n, [](Index i, Index j) { return i == j ? 2.0 : -static_cast<double>(std::abs(i - j) == 1); }};
}

Dense scaled(const Dense& a, const std::function<double(Index)>& rows, const std::function<double(Index)>& cols) {
  return {a.rows, a.cols, [&](Index i, Index j) { return a(i, j) * (rows ? rows(i) : 1) * (cols ? cols(j) : 1); }};
}

Dense triangle_of(const Dense& a, Uplo uplo, Wide other) {
  return {a.rows, a.cols, [&](Index i, Index j) { return (uplo == Uplo::lower ? i >= j : i <= j) ? a(i, j) : other; }};
}

Dense with_columns(const Dense& a, const std::vector<Index>& order) {
  std::vector<Index> all(static_cast<std::size_t>(a.cols));
  std::iota(all.begin(), all.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(order, all));
  return {a.rows, a.cols, [&](Index i, Index j) { return a(i, order.at(static_cast<std::size_t>(j))); }};
}

std::function<double(Index)> units(Type type) {
  const int bits = epsilon(type) > 1e-10 ? 40 : 400;
  return [bits](Index k) { return std::ldexp(1.0, bits * static_cast<int>((k % 3) - 1)); };
}

double huge(Type type) { return epsilon(type) > 1e-10 ? 0x1p100 : 0x1p1000; }

double epsilon(Type type) { return type == Type::f32 || type == Type::c64 ? 0x1p-24 : 0x1p-53; }

double ratio(Type type, const Dense& error, double scale, Index size) {
  const double norm = norm1(error);
  const auto count = static_cast<double>(std::max<Index>(size, 1));
  return norm == 0 ? 0 : norm / scale / (std::min(count, 100 * std::sqrt(count)) * epsilon(type));
}

void expect_qr(Type type, const Dense& a, const Dense& q, const Dense& r) {
  EXPECT_LT(ratio(type, a - q * r, norm1(a), std::max(a.rows, a.cols)), threshold) << "A - Q R";
  EXPECT_LT(ratio(type, eye(q.cols, q.cols) - op(Op::adjoint, q) * q, 1, a.rows), threshold) << "I - Q^H Q";
  const Dense triangle(r.rows, r.cols,
                       [&](Index i, Index j) { return i < j ? r(i, j) : Wide(i == j ? r(i, j).real() : 0); });
  EXPECT_EQ(r, triangle);
}

void expect_solution(Type type, const Dense& a, const Dense& b, const Dense& x) {
  const Index size = std::max({a.rows, a.cols, b.cols});
  const Dense residual = b - a * x;
  const double scale = (norm1(a) * norm1(x)) + norm1(b);
  if (a.rows > a.cols) {
    EXPECT_LT(ratio(type, op(Op::adjoint, a) * residual, norm1(a) * scale, size), threshold) << "A^H (B - A X)";
    return;
  }
  EXPECT_LT(ratio(type, residual, scale, size), threshold) << "B - A X";
  if (a.rows == a.cols) return;
  const Dense adjoint = op(Op::adjoint, a);
  const Dense y = lapack_solution(adjoint, x);
  EXPECT_LT(ratio(type, x - adjoint * y, norm1(adjoint) * norm1(y), size), threshold) << "X is not in the range of A^H";
}

void expect_entries(Type type, const Dense& x, const Dense& expected) {
  const Dense relative(x.rows, x.cols, [&](Index i, Index j) { return (x(i, j) / expected(i, j)) - 1.0; });
  EXPECT_LT(ratio(type, relative, 1, x.rows), threshold);
}

Dense lapack_q(Dense packed, const std::vector<Wide>& tau) {
  const auto [m, n] = std::array{static_cast<int>(packed.rows), static_cast<int>(packed.cols)};
  std::vector<Wide> work(tau.size());
  int info = 0;
  zungqr_(&m, &n, &n, packed.entries.data(), &m, tau.data(), work.data(), &n, &info);
  EXPECT_EQ(info, 0);
  return packed;
}

Dense lapack_solution(const Dense& a, const Dense& b) {
  Dense factors = a;
  Dense x(std::max({a.rows, a.cols, Index{1}}), b.cols, [&](Index i, Index j) { return i < b.rows ? b(i, j) : 0; });
  const auto [m, n, count, ldb] = std::array{static_cast<int>(a.rows), static_cast<int>(a.cols),
                                             static_cast<int>(b.cols), static_cast<int>(x.rows)};
  const int lda = std::max(m, 1);
  const int length = 64 * (m + n + count + 1);
  std::vector<Wide> work(static_cast<std::size_t>(length));
  int info = 0;
  // OpenBLAS 0.3.21 reads one entry past a row or a column.
  for (Dense* matrix : {&factors, &x}) matrix->entries.resize(matrix->entries.size() + lda);
  zgels_("N", &m, &n, &count, factors.entries.data(), &lda, x.entries.data(), &ldb, work.data(), &length, &info, 1);
  EXPECT_EQ(info, 0);
  return x.block(0, 0, a.cols, b.cols);
}

template <Scalar T>
std::vector<T> array_of(const Dense& a) {
  std::vector<T> array(a.entries.size());
  std::ranges::transform(a.entries, array.begin(), narrow<T>);
  return array;
}

template <Scalar T>
Dense dense_of(const std::vector<T>& array, Index rows, Index cols) {
  return {rows, cols, [&](Index i, Index j) { return Wide(array.at(static_cast<std::size_t>(i + (j * rows)))); }};
}

template <Scalar T>
Matrix<T> matrix_of(const Dense& a, const Distribution& distribution, const Context& context) {
  return generate<T>(context, a.rows, a.cols, [&](Index i, Index j) { return narrow<T>(a(i, j)); }, distribution);
}

#define INSTANTIATE(T)                                             \
  template std::vector<T> array_of<T>(const Dense&);               \
  template Dense dense_of<T>(const std::vector<T>&, Index, Index); \
  template Matrix<T> matrix_of<T>(const Dense&, const Distribution&, const Context&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::test
