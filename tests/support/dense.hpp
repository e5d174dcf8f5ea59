// The oracle: plain matrices on the host, always complex and in double precision, with arithmetic of their own.
#pragma once

#include <limits>

#include "tests/support/setup.hpp"

namespace tegula::test {

using Wide = std::complex<double>;

struct Dense {
  Index rows = 0;
  Index cols = 0;
  std::vector<Wide> entries;

  Dense() = default;
  Dense(Index m, Index n) : rows(m), cols(n), entries(static_cast<std::size_t>(m * n)) {}
  Dense(Index m, Index n, const std::function<Wide(Index, Index)>& entry);

  Wide& operator()(Index i, Index j) { return entries[static_cast<std::size_t>(i + (j * rows))]; }
  Wide operator()(Index i, Index j) const { return entries[static_cast<std::size_t>(i + (j * rows))]; }
  [[nodiscard]] Dense block(Index i, Index j, Index m, Index n) const;
  bool operator==(const Dense&) const = default;
};

void PrintTo(const Dense& a, std::ostream* out);

Dense eye(Index rows, Index cols);
Dense op(Op how, const Dense& a);
Dense operator*(const Dense& a, const Dense& b);
Dense operator*(Wide factor, const Dense& a);
Dense operator-(const Dense& a, const Dense& b);

/// The 1-norm; NaN if an entry is.
double norm1(const Dense& a);

/// Entries in (-1, 1) that `type` holds exactly.
Dense noise(Type type, Index rows, Index cols, unsigned seed = 1);

/// Whole numbers from -8 to 8, whose short products are exact.
Dense integers(Type type, Index rows, Index cols, unsigned seed = 1);

/// A well-conditioned matrix, and a Hermitian positive definite one.
Dense regular(Type type, Index n);
Dense definite(Type type, Index n);

/// L(n): 2 on the diagonal, and -1 beside it.
Dense second_difference(Index n);

/// Entry (i, j) times rows(i) cols(j); null stands for ones.
Dense scaled(const Dense& a, const std::function<double(Index)>& rows, const std::function<double(Index)>& cols = {});

/// One triangle, with `other` in the rest.
Dense triangle_of(const Dense& a, Uplo uplo, Wide other);

/// Column j is column `order[j]` of A.
Dense with_columns(const Dense& a, const std::vector<Index>& order);

/// Sizes in turn tiny, one and huge, so far apart that they vanish in each other's rounding.
std::function<double(Index)> units(Type type);

/// A power of two near the end of the range.
double huge(Type type);

double epsilon(Type type);

/// LAPACK's threshold for its test ratios.
inline constexpr double threshold = 30;

/// |error| / (size |scale| eps), where a size past 10,000 counts as 100 times its root.
double ratio(Type type, const Dense& error, double scale, Index size);

/// Expects Q R to be A, Q to be orthonormal, and R to be upper triangular with a real diagonal.
void expect_qr(Type type, const Dense& a, const Dense& q, const Dense& r);

/// Expects X to solve A X = B in the least-squares sense, with the least norm.
void expect_solution(Type type, const Dense& a, const Dense& b, const Dense& x);

/// Expects each entry to have its own relative accuracy.
void expect_entries(Type type, const Dense& x, const Dense& expected);

/// The thin Q that LAPACK's `ungqr` makes of a packed form.
Dense lapack_q(Dense packed, const std::vector<Wide>& tau);

/// LAPACK's `gels`, in double precision.
Dense lapack_solution(const Dense& a, const Dense& b);

template <Scalar T>
T narrow(Wide x) {
  if constexpr (is_complex<T>) {
    return T(x);
  } else {
    return static_cast<T>(x.real());
  }
}

/// Column-major.
template <Scalar T>
std::vector<T> array_of(const Dense& a);

template <Scalar T>
Dense dense_of(const std::vector<T>& array, Index rows, Index cols);

template <Scalar T>
Matrix<T> matrix_of(const Dense& a, const Distribution& distribution = small_tiles(), const Context& context = ctx());

template <Readable A>
Dense dense_of(const A& a) {
  return dense_of(gather(a), a.rows(), a.cols());
}

template <Scalar T>
void expect_qr(const Dense& a, const Qr<T>& f, Vectors shape = Vectors::thin) {
  const Dense q = dense_of(f.q(shape));
  expect_qr(type_of<T>, with_columns(a, f.permutation()), q, dense_of(f.r(shape)));
}

}  // namespace tegula::test
