// The routines of <tegula/arithmetic.hpp>.
#include <tegula/arithmetic.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/stored.hpp"
#include "algorithms/parts/sums.hpp"
#include "codelets/entrywise/arithmetic.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

constexpr auto one_pass = Call::Cost::one_pass;

template <Scalar T>
double sum_of_parts(T x) {
  return double{std::abs(std::real(x))} + std::abs(std::imag(x));
}

/// Returns the largest `sum_of_parts`.
template <Scalar T>
double check_vector(const Call& call, const std::vector<T>& d, Index count) {
  if (std::ssize(d) != count) call.refuse(fmt::format("the vector has {} entries, but must have {}", d.size(), count));
  if (const auto bad = std::ranges::find_if_not(d, is_finite<T>); bad != d.end())
    call.refuse(fmt::format("entry {} of the vector (counting from 0) is not finite", bad - d.begin()));
  double most = 0;
  for (const T x : d) most = std::max(most, sum_of_parts(x));
  return most;
}

/// The result is looked at only if the bound on its parts allows an overflow.
template <Scalar T>
void finish_update(Call& call, const Stored<T>& a, double bound, Part part = {}) {
  if (!(bound < std::numeric_limits<Real<T>>::max() / 2)) check_result(call, a.tiles(), "the result", part);
  a.finish();
}

/// Rounds sums to T. If any is not finite, `check_operands` has the first word.
template <Scalar T>
std::vector<T> rounded_sums(const Call& call, const Sums& sums, const auto& check_operands) {
  std::vector<T> result;
  for (const auto sum : sums)
    result.push_back(from_parts<T>(static_cast<Real<T>>(sum.real()), static_cast<Real<T>>(sum.imag())));
  if (std::ranges::all_of(result, is_finite<T>)) return result;
  check_operands();
  throw NumericalError(fmt::format("{}: the result overflows the range of {}", call.routine(), name(type_of<T>)));
}

/// Of each column, or if `of_all` their total.
template <Scalar T>
std::vector<T> weighted_sums(std::string_view routine, const View<const T>* weights, const View<const T>& b,
                             bool of_all) {
  const std::string_view name_of_b = weights == nullptr ? "A" : "B";
  Call call(routine, {{"A", weights == nullptr ? nullptr : &weights->region()}, {name_of_b, &b.region()}}, {},
            one_pass);
  if (weights != nullptr) call.expect_shape("B", b.region(), shape_of(weights->region()));
  const Stored<T> y(call, b.region(), Access::read, of_all);
  const Tiled<T> x = weights == nullptr ? Tiled<T>() : y.beside(weights->region());
  Sums sums = sums_of_columns(call.graph(), weights == nullptr ? nullptr : &x, y.tiles()).get();
  if (of_all) sums = {std::accumulate(sums.begin(), sums.end(), std::complex<double>())};
  return rounded_sums<T>(call, sums, [&] {
    if (weights != nullptr) y.check(x, "A");
    y.check(y.tiles(), name_of_b);
  });
}

}  // namespace

template <Scalar T>
void add(T alpha, const View<const T>* a, T beta, const View<T>& b) {
  const std::string_view name_of_b = a == nullptr ? "A" : "B";
  Call call(a == nullptr ? "scale" : "add",
            {{name_of_b, &b.region(), true}, {"A", a == nullptr ? nullptr : &a->region()}}, Digest().add(alpha, beta),
            one_pass);
  Graph& graph = call.graph();
  if (!is_finite(alpha) || !is_finite(beta))
    call.refuse(a == nullptr ? "alpha must be finite" : "alpha and beta must be finite");
  if (a != nullptr) call.expect_shape("B", b.region(), shape_of(a->region()));
  const Stored<T> y(call, b.region(), beta == T{0} ? Access::write : Access::update);
  const Tiled<T> x = a == nullptr ? Tiled<T>() : y.beside(a->region());
  double bound = a == nullptr ? 0 : sum_of_parts(alpha) * y.check(x, "A");
  if (beta != T{0}) bound += sum_of_parts(beta) * y.check(y.tiles(), name_of_b);
  for (const auto [i, j] : tiles_to_write(graph, y.tiles())) {
    if (a == nullptr) graph.submit(Rescale<T>{{0, beta}}, y.tiles()(i, j));
    if (a != nullptr) graph.submit(Combine<T>{{alpha, beta}}, x(i, j), y.tiles()(i, j));
  }
  finish_update(call, y, bound);
}

template <Scalar T>
void scale_lines(const View<T>& a, bool rows, const std::vector<T>& factors) {
  Call call(rows ? "scale_rows" : "scale_columns", {{"A", &a.region(), true}}, Digest().add(factors), one_pass);
  const double largest = check_vector(call, factors, rows ? a.rows() : a.cols());
  const Stored<T> x(call, a.region(), Access::update);
  const double bound = largest * x.check(x.tiles(), "A");
  multiply_lines(call.graph(), x.tiles(), x.axis(rows ? Axis::rows : Axis::columns), factors);
  finish_update(call, x, bound);
}

template <Scalar T>
void add_to_diagonal(const View<T>& a, std::vector<T> terms, bool one_for_all) {
  constexpr Part only{Part::Kind::diagonal_only};
  Call call("add_to_diagonal", {{"A", &a.region(), true}}, Digest().add(terms, one_for_all), one_pass);
  const Index count = std::min(a.rows(), a.cols());
  if (one_for_all) terms.assign(static_cast<std::size_t>(count), T(terms.front()));
  const double largest = check_vector(call, terms, count);
  const Stored<T> x(call, a.region(), Access::update);
  const double bound = largest + x.check(x.tiles(), "A", only);
  add_to_diagonal(call.graph(), x.tiles(), terms);
  finish_update(call, x, bound, only);
}

// The transpose of a Hermitian matrix is Hermitian, and has the other triangle.
template <Scalar T>
void make_hermitian(const View<T>& a, Uplo uplo) {
  Call call("make_hermitian", {{"A", &a.region(), true}}, Digest().add(uplo), one_pass);
  call.expect_shape("A", a.region(), {a.rows(), a.rows()});
  const Stored<T> x(call, a.region(), Access::update);
  const Uplo stored = (uplo == Uplo::lower) != x.transposed() ? Uplo::lower : Uplo::upper;
  x.check(x.tiles(), "A", triangle(stored));
  mirror(call.graph(), x.tiles(), stored);
  x.finish();
}

template <Scalar T>
std::vector<T> diagonal(const View<const T>& a) {
  Call call("diagonal", {{"A", &a.region()}}, {}, one_pass);
  return diagonal(call.graph(), Stored<T>(call, a.region(), Access::read).tiles()).get();
}

template <Scalar T>
T trace(const View<const T>& a) {
  Call call("trace", {{"A", &a.region()}}, {}, one_pass);
  const Stored<T> x(call, a.region(), Access::read);
  std::complex<double> sum;
  for (const T entry : diagonal(call.graph(), x.tiles()).get()) sum += std::complex<double>(entry);
  return rounded_sums<T>(call, {sum}, [&] { x.check(x.tiles(), "A", {Part::Kind::diagonal_only}); }).front();
}

template <Scalar T>
T dot(const View<const T>& a, const View<const T>& b) {
  return weighted_sums("dot", &a, b, true).front();
}

template <Scalar T>
std::vector<T> column_sums(const View<const T>* weights, const View<const T>& a) {
  return weighted_sums(weights == nullptr ? "column_sums" : "column_dots", weights, a, false);
}

template <Scalar T>
std::vector<Real<T>> column_norms(const View<const T>& a) {
  Call call("column_norms", {{"A", &a.region()}}, {}, one_pass);
  const Stored<T> x(call, a.region(), Access::read);
  Norms found = norms(call.graph(), x.tiles(), NormKind::euclidean, x.axis(Axis::columns)).get();
  found.resize(static_cast<std::size_t>(a.cols()));
  return rounded_sums<Real<T>>(call, {found.begin(), found.end()}, [&] { x.check(x.tiles(), "A"); });
}

#define INSTANTIATE(T)                                                                \
  template void add<T>(T, const View<const T>*, T, const View<T>&);                   \
  template void scale_lines<T>(const View<T>&, bool, const std::vector<T>&);          \
  template void add_to_diagonal<T>(const View<T>&, std::vector<T>, bool);             \
  template void make_hermitian<T>(const View<T>&, Uplo);                              \
  template std::vector<T> diagonal<T>(const View<const T>&);                          \
  template T trace<T>(const View<const T>&);                                          \
  template T dot<T>(const View<const T>&, const View<const T>&);                      \
  template std::vector<T> column_sums<T>(const View<const T>*, const View<const T>&); \
  template std::vector<Real<T>> column_norms<T>(const View<const T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
