#include "codelets/cpu/lapack.hpp"

#include <complex>
#include <memory>

#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming)
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

#include "codelets/cpu/binding.hpp"

namespace tegula::detail::cpu {
namespace {

/// Lives to the end of the expression that makes it.
template <class Item>
auto work(Index count) {
  return std::make_unique_for_overwrite<Item[]>(static_cast<std::size_t>(count));  // NOLINT(*-avoid-c-arrays)
}

/// Enough for blocks of 64 reflectors on so many columns.
Index blocked(Index cols) { return 64 * (cols + 65); }

}  // namespace

template <Scalar T>
void geqrf(Block<T> a, T* tau) {
  pick<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work, LAPACKE_zgeqrf_work)(
      LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.cols), a.data, narrow(a.ld), tau, work<T>(blocked(a.cols)).get(),
      narrow(blocked(a.cols)));
}

template <Scalar T>
void ungqr(Block<T> q, Index count, const T* tau) {
  pick<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work, LAPACKE_zungqr_work)(
      LAPACK_COL_MAJOR, narrow(q.rows), narrow(q.cols), narrow(count), q.data, narrow(q.ld), tau,
      work<T>(blocked(q.cols)).get(), narrow(blocked(q.cols)));
}

template <Scalar T>
void unmqr(Op op, Block<T> reflectors, const T* tau, Block<T> c) {
  const char adjoint = is_complex<T> ? 'C' : 'T';
  const Index size = c.cols < 8 ? c.cols : blocked(c.cols);  // Forming blocks pays only for several columns.
  pick<T>(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work, LAPACKE_zunmqr_work)(
      LAPACK_COL_MAJOR, 'L', op == Op::none ? 'N' : adjoint, narrow(c.rows), narrow(c.cols), narrow(reflectors.cols),
      reflectors.data, narrow(reflectors.ld), tau, c.data, narrow(c.ld), work<T>(size).get(), narrow(size));
}

template <Scalar T>
bool heevd(bool vectors, Block<T> a, Real<T>* values) {
  const Index n = a.rows;
  const int size = narrow(blocked(n) + (vectors ? 2 * n * (n + 3) : 0));
  const int integers = narrow(3 + (5 * n));
  const auto with = [&](auto... reals) {
    return pick<T>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work, LAPACKE_zheevd_work)(
        LAPACK_COL_MAJOR, vectors ? 'V' : 'N', 'L', narrow(n), a.data, narrow(a.ld), values, work<T>(size).get(), size,
        reals..., work<int>(integers).get(), integers);
  };
  if constexpr (is_complex<T>) {
    return with(work<Real<T>>(size).get(), size) == 0;
  } else {
    return with() == 0;
  }
}

template <Scalar T>
bool gesdd(Block<T> a, Real<T>* values, Block<T> u, Block<T> vh) {
  const Index n = a.cols;
  const char vectors = u.cols == n ? 'S' : 'A';
  const int size = narrow(blocked(a.rows + n) + (u.rows == 0 ? 0 : n * ((4 * n) + 7)));
  const auto with = [&](auto... reals) {
    return pick<T>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work, LAPACKE_cgesdd_work, LAPACKE_zgesdd_work)(
        LAPACK_COL_MAJOR, u.rows == 0 ? 'N' : vectors, narrow(a.rows), narrow(n), a.data, narrow(a.ld), values, u.data,
        narrow(u.ld), vh.data, narrow(vh.ld), work<T>(size + overread<T>(a.rows)).get(), size, reals...,
        work<int>(8 * n).get());
  };
  if constexpr (is_complex<T>) {
    return with(work<Real<T>>(n * (7 + (u.rows == 0 ? 0 : (3 * n) + (2 * a.rows)))).get()) == 0;
  } else {
    return with() == 0;
  }
}

#define INSTANTIATE(T)                                      \
  template void geqrf<T>(Block<T>, T*);                     \
  template void ungqr<T>(Block<T>, Index, const T*);        \
  template void unmqr<T>(Op, Block<T>, const T*, Block<T>); \
  template bool heevd<T>(bool, Block<T>, Real<T>*);         \
  template bool gesdd<T>(Block<T>, Real<T>*, Block<T>, Block<T>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
