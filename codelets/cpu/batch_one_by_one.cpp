// The routines of `codelets/small/` for a group of one number: as they are, or with LAPACK for their cubic costs.
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "codelets/cpu/batch.hpp"
#include "codelets/cpu/binding.hpp"
#include "codelets/cpu/blas.hpp"
#include "codelets/cpu/elimination.hpp"
#include "codelets/cpu/lapack.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {
namespace one_by_one {

#include "codelets/complex-inl.hpp"
#include "codelets/cpu/serial_group-inl.hpp"
#include "codelets/small/routines-inl.hpp"
//
#include "codelets/small/elimination-inl.hpp"
#include "codelets/small/hard_systems-inl.hpp"

template <Scalar T, class Working = Element<T>>
struct Plain : SerialGroup {
  using Entry = T;
  using Finding = Real<T>;
  using Number = RealPart<Working>;
  using Value = Working;

  Index matrix;

  [[nodiscard]] Value load(Block<const T> from, int at) const {
    return from_parts<Value>(std::real(from(at, matrix)), std::imag(from(at, matrix)));
  }

  template <class E, class V>
  void store(Block<E> to, int at, V x) const {
    to(at, matrix) = detail::from_parts<E>(static_cast<Real<T>>(real(x)), static_cast<Real<T>>(imag(x)));
  }

  template <class V>
  static void scatter(V* to, Number place, int step, V x) {
    to[static_cast<Index>(place) * step] = x;
  }
};

/// The overloads below are for this group.
template <Scalar T>
struct WithLapack : Plain<T> {};

template <class T>
Block<T> block_of(Small<Element<T>> a) {
  return {reinterpret_cast<T*>(a.data), a.rows, a.cols, a.ld};
}

template <class T, class V>
void triangularize(Frame<WithLapack<T>>& /*frame*/, const Reflectors<V>& h, bool /*spared*/ = false) {
  geqrf(block_of<T>(h.a), reinterpret_cast<T*>(h.tau));
}

template <class T, class V>
void apply_q(Frame<WithLapack<T>>& /*frame*/, const Reflectors<V>& h, Op op, Small<V> c) {
  if (c.cols > 0) unmqr(op, block_of<T>(h.a), reinterpret_cast<T*>(h.tau), block_of<T>(c));
}

template <class T, class V>
void form_q(Frame<WithLapack<T>>& frame, const Reflectors<V>& h, Small<V> q) {
  frame.group.each(q.rows, h.count(), [&](int i, int j) { q(i, j) = h.a(i, j); });
  ungqr(block_of<T>(q), h.count(), reinterpret_cast<T*>(h.tau));
}

template <class T, class V>
void substitute(Frame<WithLapack<T>>& /*frame*/, Small<V> r, Op op, Small<V> c, bool triangular = false) {
  const int step = triangular ? 32 : c.cols;
  for (int j = 0; j < c.cols; j += step) {
    const int width = std::min(step, c.cols - j);
    const int order = triangular ? j + width : r.cols;
    trsm<T>(Side::left, Uplo::upper, op, Diagonal::stored, block_of<T>(r.leading(order, order)),
            block_of<T>(c.from(0, j).leading(order, width)));
  }
}

template <class T, class V>
void factor_definite(Frame<WithLapack<T>>& frame, Small<V> a) {
  frame.fail(factor_cholesky(Uplo::lower, block_of<T>(a)) >= 0, Status::not_positive_definite);
}

template <class T, class V>
void find_signed_pivots(Frame<WithLapack<T>>& frame, Small<V> a, V* pivots, V* /*spare*/) {
  std::vector<Index> swaps(static_cast<std::size_t>(a.rows));
  factor_lu(block_of<T>(a), swaps.data());
  frame.group.each(a.rows, [&](int k) { pivots[k] = swaps.begin()[k] == k ? a(k, k) : -a(k, k); });
}

template <class T, class V, class N>
N diagonalize(Frame<WithLapack<T>>& frame, const Units<N>& /*units*/, Small<V> a, Small<V> v, N* values) {
  frame.fail(!heevd(v.rows > 0, block_of<T>(a), values), Status::not_converged);
  frame.group.each(v.rows, v.cols, [&](int i, int j) { v(i, j) = a(i, j); });
  return 0;
}

template <class T, class V, class N>
N decompose(Frame<WithLapack<T>>& frame, const Units<N>& /*units*/, Small<V> a, Small<V> spare, Small<V> v, N* values) {
  const int n = v.cols;
  const bool vectors = spare.rows > 0;
  std::vector<V> memory(static_cast<std::size_t>(vectors ? (Index{n} * n) + overread<T>(n) : 1));
  const Small<V> vh{memory.data(), n, n, n};
  frame.group.each(spare.rows, n, [&](int i, int j) { spare(i, j) = a(i, j); });
  frame.fail(
      !gesdd(block_of<T>(vectors ? spare : a), values, block_of<T>(a.leading(spare.rows, a.cols)), block_of<T>(vh)),
      Status::not_converged);
  frame.group.each(n, [&](int k) { values[k] = magnitude(values[k]); });  // Its zeros may be negative.
  frame.group.each(v.rows, n, [&](int i, int j) { v(i, j) = conj(vh(j, i)); });
  return 0;
}

}  // namespace one_by_one

template <Scalar T>
void run_one_by_one(const SmallJob& job, const Chunk<T, Real<T>>& chunk) {
  using namespace one_by_one;
  std::vector<Element<T>> memory(static_cast<std::size_t>(job.room() + overread<T>(job.a.rows + 1)));
  if (job.way == SmallJob::Way::lone)
    return run_routine<SmallJob::Routine::eigh>(Frame(Plain<T>{{}, 0}, job, chunk, memory.data()));
  with_routine(job.routine, [&]<SmallJob::Routine Which>() {
    for (Index k = 0; k < chunk.findings.cols; ++k)
      run_routine<Which>(Frame(WithLapack<T>{{{}, k}}, job, chunk, memory.data()));
  });
}

template <Scalar T>
void solve_hard_systems(const SmallJob& job, const Chunk<T, Real<T>>& chunk) {
  using namespace one_by_one;
  using Working = InDouble<Element<T>>;
  std::vector<Working> memory;
  for (Index k = 0; k < chunk.findings.cols; ++k) {
    if (!is_hard(chunk.findings, k)) continue;
    memory.resize(static_cast<std::size_t>(job.room()));
    solve_hard_system(Frame(Plain<T, Working>{{}, k}, job, chunk, memory.data()));
  }
}

#define INSTANTIATE(T)                                                        \
  template void run_one_by_one<T>(const SmallJob&, const Chunk<T, Real<T>>&); \
  template void solve_hard_systems<T>(const SmallJob&, const Chunk<T, Real<T>>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
