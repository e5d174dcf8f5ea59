// LU and Cholesky. Unlike Tegula's own solves, ScaLAPACK's accept any matrix without a zero pivot.
#pragma once

#include <algorithm>
#include <climits>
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

/// Collective. The order of the rows in P A; nothing if a pivot is outside A.
inline std::optional<std::vector<Index>> load_order(const Context& context, const Operand& a, Index n,
                                                    const int* ipiv) {
  const Index first = a.first_row();
  std::vector<double> local(a.down().local(first + n) + 1);
  a.down().for_each(first, first + n, [&](Index at, Index /*i*/) { local[at] = ipiv[at]; });
  const auto column = block_cyclic_view(context, local.data(), first + n, 1, std::ssize(local), a.distribution());
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 0; const double pivot : gather(column.block(first, 0, n, 1))) {
    const Index other = static_cast<Index>(pivot) - 1 - first;
    if (other < 0 || other >= n) return std::nullopt;
    std::swap(order[i++], order[other]);
  }
  return order;
}

template <Scalar T>
void solve_by_lu(Op op, const Matrix<T>& factors, const std::vector<Index>& order, const View<T>& b) {
  Matrix<T> x = redistribute(b);
  if (op == Op::none) permute_rows(x, order);
  for (const Uplo uplo : op == Op::none ? std::array{Uplo::lower, Uplo::upper} : std::array{Uplo::upper, Uplo::lower})
    x = solve_triangular(uplo, factors, x,
                         {.op = op, .diagonal = uplo == Uplo::lower ? Diagonal::unit : Diagonal::stored});
  if (op != Op::none) {
    std::vector<Index> back(order.size());
    for (Index i = 0; const Index row : order) back[row] = i++;
    permute_rows(x, back);
  }
  tegula::copy(x, b);
}

template <Scalar T>
Lu<T> factor_by_lu(Invocation& call, const Context& context, const Operand& a, int* ipiv) {
  // In one row of ranks, the pivots are ScaLAPACK's own. Beyond so many, that would double the traffic.
  constexpr int most_in_a_row = 16;
  const Grid grid = context.ranks() <= most_in_a_row ? Grid{1, context.ranks()} : Grid{};
  Lu<T> f = lu(call.retiled<T>(context, a, grid), {.equilibrate = false, .allow_singular = true});
  f.packed(a.view<T>(context));
  store_pivots(a, f.pivots(), ipiv);
  return f;
}

/// Collective. The INFO of a stored LU factorization: the first pivot that is exactly zero, counted from one, or zero.
/// `Lu::zero_pivot` would also report a subnormal one.
template <Scalar T>
int first_zero_pivot(const Operand& factors) {
  int first = INT_MAX;
  factors.for_each_on_diagonal<T>([&](Index k, T pivot) {
    if (pivot == T{0}) first = std::min(first, static_cast<int>(k + 1));
  });
  first = factors.grid().least(first);
  return first == INT_MAX ? 0 : first;
}

template <Scalar T>
void getrf(Invocation& call) {
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Operand a = call.matrix(m, n);
  int* const ipiv = call.pointer<int>();
  call.run([&](const Context& context) {
    factor_by_lu<T>(call, context, a, ipiv);
    return first_zero_pivot<T>(a);
  });
}

template <Scalar T>
void getrs(Invocation& call) {
  const char trans = call.letter("NTC");
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(n, n);
  const int* const ipiv = call.pointer<int>();
  const Operand b = call.matrix(n, nrhs);
  const Op op = trans == 'N' ? Op::none : (trans == 'T' ? Op::transpose : Op::adjoint);
  call.run([&](const Context& context) {
    if (n == 0 || nrhs == 0) return 0;
    const auto order = load_order(context, a, n, ipiv);
    if (!order) return -(b.position() - 1);
    solve_by_lu(op, call.retiled<T>(context, a), *order, b.view<T>(context));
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
    std::optional<Lu<T>> f = factor_by_lu<T>(call, context, a, ipiv);
    if (const Index zero = first_zero_pivot<T>(a); zero != 0) return zero;
    const std::vector<Index> order = f->permutation();
    const Matrix<T> factors = std::exchange(f, {})->packed();  // NOLINT(*-optional-access)
    call.blame(b);
    solve_by_lu(Op::none, factors, order, b.view<T>(context));
    return Index{0};
  });
}

/// Collective. Copies strips of columns, and puts back what they cover of the other triangle.
template <Scalar T>
void store_triangle(Uplo uplo, const Matrix<T>& from, const Operand& a) {
  const Index n = from.rows();
  const Index width = std::max<Index>(n / 8, 512);
  const View<T> to = a.view<T>(from.context());
  for (Index begin = 0; begin < n; begin += width) {
    const Index end = std::min(begin + width, n);
    std::vector<T> before;
    a.for_each_in_square<T>(begin, end, [&](Index /*i*/, Index /*j*/, T entry) { before.push_back(entry); });
    const auto [top, rows] = uplo == Uplo::lower ? std::pair(begin, n - begin) : std::pair(Index{0}, end);
    tegula::copy(from.block(top, begin, rows, end - begin), to.block(top, begin, rows, end - begin));
    a.for_each_in_square<T>(begin, end, [&, old = before.data()](Index i, Index j, T& entry) mutable {
      if (uplo == Uplo::lower ? i < j : i > j) entry = *old;
      ++old;
    });
  }
}

/// Collective. Leaves the factor in A, and returns what `then(factorization, factor)` does, or else the pivot that
/// failed, counted from one.
template <Scalar T, class Then>
Index with_cholesky(Invocation& call, const Context& context, Uplo uplo, const Operand& a, const Then& then) {
  try {
    const Cholesky<T> f = cholesky(call.retiled_hermitian<T>(context, a), {.uplo = uplo});
    Matrix<T> factor = f.factor(uplo);
    store_triangle(uplo, factor, a);
    return then(f, std::move(factor));
  } catch (const NotPositiveDefinite& error) {
    return error.pivot() + 1;
  }
}

template <Scalar T>
Index solve_by_cholesky(Uplo uplo, const Matrix<T>& factor, const View<T>& b) {
  const auto [first, second] =
      uplo == Uplo::lower ? std::pair(Op::none, Op::adjoint) : std::pair(Op::adjoint, Op::none);
  solve_triangular_into(b, uplo, factor, solve_triangular(uplo, factor, redistribute(b), {.op = first}),
                        {.op = second});
  return 0;
}

template <Scalar T>
void potrf(Invocation& call) {
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  call.run([&](const Context& context) {
    return with_cholesky<T>(call, context, uplo, a, [](const Cholesky<T>&, const Matrix<T>&) { return 0; });
  });
}

/// p?potrs and p?posv take the same arguments.
template <Scalar T>
void solve_definite(Invocation& call, bool factored) {
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Size nrhs = call.size("nrhs");
  const Operand a = call.matrix(n, n);
  const Operand b = call.matrix(n, nrhs);
  call.run([&](const Context& context) {
    if (factored) return solve_by_cholesky(uplo, call.retiled<T>(context, a), b.view<T>(context));
    return with_cholesky<T>(call, context, uplo, a, [&](const Cholesky<T>&, const Matrix<T>& factor) {
      call.blame(b);
      return solve_by_cholesky(uplo, factor, b.view<T>(context));
    });
  });
}

template <Scalar T>
void potrs(Invocation& call) {
  solve_definite<T>(call, true);
}

template <Scalar T>
void posv(Invocation& call) {
  solve_definite<T>(call, false);
}

}  // namespace tegula::scalapack
