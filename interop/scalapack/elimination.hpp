// LU, Cholesky and inverses. Unlike Tegula's own solves, ScaLAPACK's accept any matrix without a zero pivot.
#pragma once

#include <algorithm>
#include <climits>
#include <limits>
#include <numeric>
#include <vector>

#include "interop/scalapack/invocation.hpp"

namespace tegula::scalapack {

/// An entry of IPIV lies beside its row of A, in every column of the grid, and counts the rows of the whole array.
inline void store_pivots(const Operand& a, const std::vector<Index>& pivots, int* ipiv) {
  const Index first = a.first_row();
  a.down().for_each(first, first + std::ssize(pivots),
                    [&](Index at, Index i) { ipiv[at] = static_cast<int>(first + pivots[i - first] + 1); });
}

/// Collective. Nothing if a pivot is outside A.
inline std::optional<std::vector<Index>> load_pivots(const Context& context, const Operand& a, Index n,
                                                     const int* ipiv) {
  const Index first = a.first_row();
  std::vector<double> local(a.down().local(first + n) + 1);
  a.down().for_each(first, first + n, [&](Index at, Index /*i*/) { local[at] = ipiv[at]; });
  const auto column = block_cyclic_view(context, local.data(), first + n, 1, std::ssize(local), a.distribution());
  std::vector<Index> pivots;
  for (const double pivot : gather(column.block(first, 0, n, 1))) {
    pivots.push_back(static_cast<Index>(pivot) - 1 - first);
    if (pivots.back() < 0 || pivots.back() >= n) return std::nullopt;
  }
  return pivots;
}

/// Collective. The first entry of the diagonal for which `is_wanted` holds, counted from one, or zero.
template <Scalar T>
int find_on_diagonal(const Operand& a, const auto& is_wanted) {
  int first = INT_MAX;
  a.for_each_on_diagonal<T>([&](Index k, T pivot) {
    if (is_wanted(pivot)) first = std::min(first, static_cast<int>(k + 1));
  });
  first = a.grid().least(first);
  return first == INT_MAX ? 0 : first;
}

/// Collective. A BLAS multiplies by the reciprocal of a pivot. Where one has none, the solve needs a scaled copy.
template <Scalar T>
void substitute(const Operand& factors, Uplo uplo, Op op, Diagonal diagonal, Matrix<T>& x) {
  using Limits = std::numeric_limits<Real<T>>;
  const auto is_extreme = [](T pivot) {
    return std::abs(pivot) < 2 * Limits::min() || std::abs(pivot) > Limits::max() / 16;
  };
  const View<T> a = factors.view<T>(x.context());
  if (find_on_diagonal<T>(factors, is_extreme) == 0)
    return lapack::trsm(Side::left, uplo, op, diagonal, 1, a, x.view());
  x = solve_triangular(uplo, a, x, {.op = op, .diagonal = diagonal});
}

/// Collective. Works on a copy of B, which a failure so leaves as it was. A driver makes that before it changes A.
template <Scalar T>
void solve_by_lu(Invocation& call, Op op, const Operand& factors, const std::vector<Index>& pivots, Matrix<T> x,
                 const View<T>& b) {
  std::vector<Index> order(pivots.size());
  std::iota(order.begin(), order.end(), 0);
  const Index n = std::ssize(pivots);
  for (Index k = 0; k < n; ++k) {
    const Index i = op == Op::none ? k : n - 1 - k;
    std::swap(order[i], order[pivots[i]]);
  }
  if (op == Op::none) permute_rows(x, order);
  for (const Uplo uplo : op == Op::none ? std::array{Uplo::lower, Uplo::upper} : std::array{Uplo::upper, Uplo::lower})
    substitute(factors, uplo, op, uplo == Uplo::lower ? Diagonal::unit : Diagonal::stored, x);
  if (op != Op::none) permute_rows(x, order);
  call.commit();
  tegula::copy(x, b);
}

/// Collective. Returns the pivots, and INFO.
template <Scalar T>
std::pair<std::vector<Index>, int> factor_by_lu(Invocation& call, const Context& context, const Operand& a, int* ipiv) {
  const std::vector<Index> pivots = lapack::getrf(a.view<T>(context));
  call.commit();
  store_pivots(a, pivots, ipiv);
  return {pivots, find_on_diagonal<T>(a, [](T pivot) { return pivot == T{0}; })};
}

template <Scalar T>
void getrf(Invocation& call) {
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Operand a = call.matrix(m, n);
  int* const ipiv = call.pointer<int>();
  call.run([&](const Context& context) { return factor_by_lu<T>(call, context, a, ipiv).second; });
}

template <Scalar T>
void getrs(Invocation& call) {
  const Op op = call.op();
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(n, n);
  const int* const ipiv = call.pointer<int>();
  const Operand b = call.matrix(n, nrhs);
  call.run([&](const Context& context) {
    if (n == 0 || nrhs == 0) return 0;
    const auto pivots = load_pivots(context, a, n, ipiv);
    if (!pivots) return -(b.position() - 1);
    solve_by_lu(call, op, a, *pivots, redistribute(b.view<T>(context)), b.view<T>(context));
    return 0;
  });
}

template <Scalar T>
void gesv(Invocation& call) {
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(n, n);
  int* const ipiv = call.pointer<int>();
  const Operand b = call.matrix(n, nrhs);
  call.run([&](const Context& context) {
    Matrix<T> x = redistribute(b.view<T>(context));
    const auto [pivots, info] = factor_by_lu<T>(call, context, a, ipiv);
    call.blame(b);
    if (info == 0) solve_by_lu(call, Op::none, a, pivots, std::move(x), b.view<T>(context));
    return info;
  });
}

/// Collective. Returns INFO: the pivot that failed, counted from one, or zero.
template <Scalar T>
Index factor_by_cholesky(Invocation& call, const Context& context, Uplo uplo, const Operand& a) {
  try {
    call.blame(a);
    lapack::potrf(uplo, a.hermitian_view<T>(context));
    call.commit();
    return 0;
  } catch (const NotPositiveDefinite& error) {
    return error.pivot() + 1;
  }
}

template <Scalar T>
void potrf(Invocation& call) {
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  call.run([&](const Context& context) { return factor_by_cholesky<T>(call, context, uplo, a); });
}

template <Scalar T, bool factored>
void solve_definite(Invocation& call) {
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(n, n);
  const Operand b = call.matrix(n, nrhs);
  call.run([&](const Context& context) {
    Matrix<T> x = redistribute(b.view<T>(context));
    if (const Index info = factored ? 0 : factor_by_cholesky<T>(call, context, uplo, a); info != 0) return info;
    if (!factored) call.blame(b);
    for (const Op op : uplo == Uplo::lower ? std::array{Op::none, Op::adjoint} : std::array{Op::adjoint, Op::none})
      substitute(a, uplo, op, Diagonal::stored, x);
    call.commit();
    tegula::copy(x, b.view<T>(context));
    return Index{0};
  });
}

template <Scalar T>
inline constexpr auto potrs = solve_definite<T, true>;
template <Scalar T>
inline constexpr auto posv = solve_definite<T, false>;

/// Collective. Returns INFO: the place of a zero on the diagonal, counted from one, or zero.
Index unless_singular(const auto& invert) {
  try {
    invert();
    return 0;
  } catch (const Singular& error) {
    return error.pivot().value_or(0) + 1;
  }
}

template <Scalar T>
void trtri(Invocation& call) {
  const Uplo uplo = call.uplo();
  const Diagonal diagonal = call.diagonal();
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  call.run([&](const Context& context) {
    return unless_singular([&] { lapack::trtri(uplo, diagonal, a.view<T>(context)); });
  });
}

template <Scalar T>
void potri(Invocation& call) {
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  call.run([&](const Context& context) { return unless_singular([&] { lapack::potri(uplo, a.view<T>(context)); }); });
}

template <Scalar T>
void getri(Invocation& call) {
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  const int* const ipiv = call.pointer<int>();
  call.workspace<T>();
  call.workspace<int>();
  call.run([&](const Context& context) -> Index {
    if (n == 0) return 0;
    const auto pivots = load_pivots(context, a, n, ipiv);
    if (!pivots) return -(a.position() + 4);
    return unless_singular([&] { lapack::getri(a.view<T>(context), *pivots); });
  });
}

}  // namespace tegula::scalapack
