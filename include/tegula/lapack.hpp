// The BLAS and LAPACK routines of these names, for programs that keep their matrices in those libraries' forms.
//
// Each leaves its result in an argument, and touches nothing outside the triangle that it is given. On a block-cyclic
// view, level 3 and the factorizations work in the caller's arrays, however small the blocks are. As in LAPACK, no
// condition number is looked at. Pivots count from zero.
#pragma once

#include <vector>

#include <tegula/blas.hpp>
#include <tegula/error.hpp>

namespace tegula::lapack {

struct Options {
  /// About the size of the tiles that are laid over the blocks.
  TileSize tile{};
  /// Without it, NaN and infinities go through level 3 as they do through BLAS. The other routines always refuse them.
  bool check_finite = true;
};

/// A resource ran out when the routine had begun to write, so its result matrix is lost. After any other
/// `ResourceError`, nothing has changed.
class TEGULA_API Interrupted : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// A scalar, and a matrix to read, of the type of the result.
template <class T>
using Number = std::type_identity_t<T>;
template <class T>
using Source = std::type_identity_t<View<const T>>;

/// C = alpha op(A) op(B) + beta C.
template <Scalar T>
TEGULA_API void gemm(Op op_a, Op op_b, Number<T> alpha, const Source<T>& a, const Source<T>& b, Number<T> beta,
                     const View<T>& c, const Options& options = {});

/// `hemm` or `symm`: C = alpha A B + beta C, or alpha B A + beta C.
template <Scalar T>
TEGULA_API void hemm(Symmetry symmetry, Side side, Uplo uplo, Number<T> alpha, const Source<T>& a, const Source<T>& b,
                     Number<T> beta, const View<T>& c, const Options& options = {});

/// `herk` or `syrk`: C = alpha A A^H + beta C, or alpha A^H A + beta C unless `op` is none. For `herk`, the scalars
/// must be real.
template <Scalar T>
TEGULA_API void herk(Symmetry symmetry, Uplo uplo, Op op, Number<T> alpha, const Source<T>& a, Number<T> beta,
                     const View<T>& c, const Options& options = {});

/// Likewise `her2k` or `syr2k`: C = alpha A B^H + conj(alpha) B A^H + beta C.
template <Scalar T>
TEGULA_API void her2k(Symmetry symmetry, Uplo uplo, Op op, Number<T> alpha, const Source<T>& a, const Source<T>& b,
                      Number<T> beta, const View<T>& c, const Options& options = {});

/// B = alpha op(A)^-1 B, or alpha B op(A)^-1.
template <Scalar T>
TEGULA_API void trsm(Side side, Uplo uplo, Op op, Diagonal diagonal, Number<T> alpha, const Source<T>& a,
                     const View<T>& b, const Options& options = {});

/// B = alpha op(A) B, or alpha B op(A).
template <Scalar T>
TEGULA_API void trmm(Side side, Uplo uplo, Op op, Diagonal diagonal, Number<T> alpha, const Source<T>& a,
                     const View<T>& b, const Options& options = {});

/// After `NotPositiveDefinite`, the triangle is undefined.
template <Scalar T>
TEGULA_API void potrf(Uplo uplo, const View<T>& a, const Options& options = {});

/// Returns the pivots, which are LAPACK's on up to 16 ranks or in one row of them. A singular matrix is factored too.
template <Scalar T>
TEGULA_API std::vector<Index> getrf(const View<T>& a, const Options& options = {});

/// Returns tau.
template <Scalar T>
TEGULA_API std::vector<T> geqrf(const View<T>& a, const Options& options = {});

// The following work on copies, and change nothing if they fail. A zero on a diagonal is `Singular`.

template <Scalar T>
TEGULA_API void trtri(Uplo uplo, Diagonal diagonal, const View<T>& a, const Options& options = {});

template <Scalar T>
TEGULA_API void potri(Uplo uplo, const View<T>& a, const Options& options = {});

template <Scalar T>
TEGULA_API void getri(const View<T>& a, const std::vector<Index>& pivots, const Options& options = {});

/// With the Cholesky factor in the same triangle of `factor`: A = L^-1 A L^-H for type 1, and L^H A L for 2 and 3.
template <Scalar T>
TEGULA_API void hegst(int type, Uplo uplo, const View<T>& a, const Source<T>& factor, const Options& options = {});

/// The leading columns of the Q of as many reflectors as there are `tau`.
template <Scalar T>
TEGULA_API void ungqr(const View<T>& a, const std::vector<T>& tau, const Options& options = {});

}  // namespace tegula::lapack
