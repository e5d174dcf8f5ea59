#include "codelets/cuda/blas.hpp"

#include <algorithm>

#include "runtime/device/cuda/cublas.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {

/// cuBLAS's names for one element type.
template <Scalar T>
struct Cublas;

template <>
struct Cublas<float> {
  using Element = float;
  static constexpr auto type = CUDA_R_32F;
  static constexpr auto herk = TEGULA_CUBLAS(cublasSsyrk_v2_64);
  static constexpr auto her2k = TEGULA_CUBLAS(cublasSsyr2k_v2_64);
  static constexpr auto hemm = TEGULA_CUBLAS(cublasSsymm_v2_64);
  static constexpr auto trsm = TEGULA_CUBLAS(cublasStrsm_v2_64);
  static constexpr auto trmm = TEGULA_CUBLAS(cublasStrmm_v2_64);
  static constexpr auto geam = TEGULA_CUBLAS(cublasSgeam_64);
};

template <>
struct Cublas<double> {
  using Element = double;
  static constexpr auto type = CUDA_R_64F;
  static constexpr auto herk = TEGULA_CUBLAS(cublasDsyrk_v2_64);
  static constexpr auto her2k = TEGULA_CUBLAS(cublasDsyr2k_v2_64);
  static constexpr auto hemm = TEGULA_CUBLAS(cublasDsymm_v2_64);
  static constexpr auto trsm = TEGULA_CUBLAS(cublasDtrsm_v2_64);
  static constexpr auto trmm = TEGULA_CUBLAS(cublasDtrmm_v2_64);
  static constexpr auto geam = TEGULA_CUBLAS(cublasDgeam_64);
};

template <>
struct Cublas<std::complex<float>> {
  using Element = cuComplex;
  static constexpr auto type = CUDA_C_32F;
  static constexpr auto herk = TEGULA_CUBLAS(cublasCherk_v2_64);
  static constexpr auto her2k = TEGULA_CUBLAS(cublasCher2k_v2_64);
  static constexpr auto hemm = TEGULA_CUBLAS(cublasChemm_v2_64);
  static constexpr auto trsm = TEGULA_CUBLAS(cublasCtrsm_v2_64);
  static constexpr auto trmm = TEGULA_CUBLAS(cublasCtrmm_v2_64);
  static constexpr auto geam = TEGULA_CUBLAS(cublasCgeam_64);
};

template <>
struct Cublas<std::complex<double>> {
  using Element = cuDoubleComplex;
  static constexpr auto type = CUDA_C_64F;
  static constexpr auto herk = TEGULA_CUBLAS(cublasZherk_v2_64);
  static constexpr auto her2k = TEGULA_CUBLAS(cublasZher2k_v2_64);
  static constexpr auto hemm = TEGULA_CUBLAS(cublasZhemm_v2_64);
  static constexpr auto trsm = TEGULA_CUBLAS(cublasZtrsm_v2_64);
  static constexpr auto trmm = TEGULA_CUBLAS(cublasZtrmm_v2_64);
  static constexpr auto geam = TEGULA_CUBLAS(cublasZgeam_64);
};

namespace {

/// A copy, because cuBLAS's complex types are more strictly aligned than the standard's.
template <Scalar T>
typename Cublas<T>::Element native(T value) {
  if constexpr (is_complex<T>) {
    return {value.real(), value.imag()};
  } else {
    return value;
  }
}

template <Scalar T>
auto* entries(Block<T> a) {
  return reinterpret_cast<typename Cublas<T>::Element*>(a.data);
}

template <Scalar T>
const auto* entries(Block<const T> a) {
  return reinterpret_cast<const typename Cublas<T>::Element*>(a.data);
}

/// A single column may come with any stride, but cuBLAS wants one of at least its height.
template <class T>
Index stride(Block<T> a) {
  return a.cols == 1 ? std::max(a.ld, a.rows) : a.ld;
}

cublasOperation_t native(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}
cublasSideMode_t native(Side side) { return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT; }
cublasFillMode_t native(Uplo uplo) { return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER; }
cublasDiagType_t native(Diagonal diagonal) {
  return diagonal == Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

/// TF32 is asked for call by call. The handle's math mode is never changed, so it cannot leak into another product.
template <Scalar T>
cublasComputeType_t arithmetic(const Gpu& gpu, Precision precision) {
  if (std::same_as<Real<T>, double>) return CUBLAS_COMPUTE_64F;
  return precision == Precision::tf32 && gpu.limits().tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

}  // namespace

template <Scalar T>
void gemm(Gpu& gpu, Op op_a, Op op_b, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c,
          Precision precision) {
  if (c.rows == 0 || c.cols == 0) return;
  const Index depth = op_a == Op::none ? a.cols : a.rows;
  if (depth == 0) {  // A and B need have no memory or valid stride.
    if (beta != T{1}) add(gpu, T{0}, c, beta, c);
    return;
  }
  const auto product_factor = native(alpha);
  const auto c_factor = native(beta);
  const cublasComputeType_t compute = arithmetic<T>(gpu, precision);
  constexpr auto type = Cublas<T>::type;
  check_cublas(TEGULA_CUBLAS(cublasGemmEx_64)(gpu.blas(), native(op_a), native(op_b), c.rows, c.cols, depth,
                                              &product_factor, a.data, type, stride(a), b.data, type, stride(b),
                                              &c_factor, c.data, type, stride(c), compute, CUBLAS_GEMM_DEFAULT),
               "gemm");
  if (compute == CUBLAS_COMPUTE_32F_FAST_TF32) gpu.note_tf32();
}

template <Scalar T>
void gemm_batch(Gpu& gpu, const Batch& batch, Op op_a, T alpha, ConstBlock<T> a, ConstBlock<T> b, T beta, Block<T> c) {
  if (batch.count == 0 || c.rows == 0 || c.cols == 0) return;
  const auto product_factor = native(alpha);
  const auto c_factor = native(beta);
  constexpr auto type = Cublas<T>::type;
  check_cublas(TEGULA_CUBLAS(cublasGemmStridedBatchedEx_64)(
                   gpu.blas(), native(op_a), CUBLAS_OP_N, c.rows, c.cols, b.rows, &product_factor, a.data, type,
                   stride(a), batch.a_step, b.data, type, stride(b), batch.b_step, &c_factor, c.data, type, stride(c),
                   batch.c_step, batch.count, arithmetic<T>(gpu, Precision::full), CUBLAS_GEMM_DEFAULT),
               "a batch of gemm");
}

template <Scalar T>
void herk(Gpu& gpu, Uplo uplo, Op op, ConstBlock<T> a, Block<T> c, Precision /*precision*/) {
  const Index depth = op == Op::none ? a.cols : a.rows;
  if (c.rows == 0 || depth == 0) return;
  constexpr Op adjoint = is_complex<T> ? Op::adjoint : Op::transpose;  // The manual gives syrk only the transpose.
  const Real<T> minus_one = -1;
  const Real<T> one = 1;
  check_cublas(Cublas<T>::herk(gpu.blas(), native(uplo), native(op == Op::none ? op : adjoint), c.rows, depth,
                               &minus_one, entries(a), stride(a), &one, entries(c), stride(c)),
               "herk");
}

template <Scalar T>
void her2k(Gpu& gpu, ConstBlock<T> a, ConstBlock<T> b, Block<T> c) {
  if (c.rows == 0 || a.cols == 0) return;
  const auto minus_one = native(T{-1});
  const Real<T> one = 1;
  check_cublas(Cublas<T>::her2k(gpu.blas(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, c.rows, a.cols, &minus_one, entries(a),
                                stride(a), entries(b), stride(b), &one, entries(c), stride(c)),
               "her2k");
}

template <Scalar T>
void hemm(Gpu& gpu, T alpha, ConstBlock<T> b, ConstBlock<T> a, T beta, Block<T> c) {
  if (c.rows == 0 || c.cols == 0) return;
  const auto product_factor = native(alpha);
  const auto c_factor = native(beta);
  check_cublas(Cublas<T>::hemm(gpu.blas(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, c.rows, c.cols, &product_factor,
                               entries(a), stride(a), entries(b), stride(b), &c_factor, entries(c), stride(c)),
               "hemm");
}

template <Scalar T>
void trsm(Gpu& gpu, Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b) {
  if (b.rows == 0 || b.cols == 0) return;
  const auto one = native(T{1});
  check_cublas(Cublas<T>::trsm(gpu.blas(), native(side), native(uplo), native(op), native(diagonal), b.rows, b.cols,
                               &one, entries(a), stride(a), entries(b), stride(b)),
               "trsm");
}

template <Scalar T>
void trmm(Gpu& gpu, Side side, Uplo uplo, Op op, Diagonal diagonal, ConstBlock<T> a, Block<T> b) {
  if (b.rows == 0 || b.cols == 0) return;
  const auto one = native(T{1});
  check_cublas(Cublas<T>::trmm(gpu.blas(), native(side), native(uplo), native(op), native(diagonal), b.rows, b.cols,
                               &one, entries(a), stride(a), entries(b), stride(b), entries(b), stride(b)),
               "trmm");
}

template <Scalar T>
void add(Gpu& gpu, T alpha, ConstBlock<T> a, T beta, Block<T> b) {
  if (b.rows == 0 || b.cols == 0) return;
  const auto a_factor = native(alpha);
  const auto b_factor = native(beta);
  check_cublas(Cublas<T>::geam(gpu.blas(), CUBLAS_OP_N, CUBLAS_OP_N, b.rows, b.cols, &a_factor, entries(a), stride(a),
                               &b_factor, entries(b), stride(b), entries(b), stride(b)),
               "geam");
}

#define TEGULA_INSTANTIATE(T)                                                                        \
  template void gemm<T>(Gpu&, Op, Op, T, ConstBlock<T>, ConstBlock<T>, T, Block<T>, Precision);      \
  template void gemm_batch<T>(Gpu&, const Batch&, Op, T, ConstBlock<T>, ConstBlock<T>, T, Block<T>); \
  template void herk<T>(Gpu&, Uplo, Op, ConstBlock<T>, Block<T>, Precision);                         \
  template void her2k<T>(Gpu&, ConstBlock<T>, ConstBlock<T>, Block<T>);                              \
  template void hemm<T>(Gpu&, T, ConstBlock<T>, ConstBlock<T>, T, Block<T>);                         \
  template void trsm<T>(Gpu&, Side, Uplo, Op, Diagonal, ConstBlock<T>, Block<T>);                    \
  template void trmm<T>(Gpu&, Side, Uplo, Op, Diagonal, ConstBlock<T>, Block<T>);                    \
  template void add<T>(Gpu&, T, ConstBlock<T>, T, Block<T>);
TEGULA_FOR_EACH_SCALAR(TEGULA_INSTANTIATE)

}  // namespace tegula::detail::cuda
