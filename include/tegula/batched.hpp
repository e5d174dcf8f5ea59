// eigh, the SVD, QR, solves, Cholesky and the determinant for each matrix of a batch. All of these are collective.
//
// A matrix that fails gets a `Status` and spoils no other; only bad arguments throw. Inputs are kept. A result is a new
// column-major batch, or goes into one of the caller's, which may overlap an input. That of a factor which is not
// wanted is ignored, and may be `{}`. In the options, the columns of a tile are the matrices of one task.
#pragma once

#include <span>

#include <tegula/batch.hpp>
#include <tegula/cholesky.hpp>
#include <tegula/eigh.hpp>
#include <tegula/lu.hpp>
#include <tegula/solve.hpp>
#include <tegula/svd.hpp>

namespace tegula {

struct BatchQrOptions {
  /// With `full`, R has the shape of A.
  Vectors q = Vectors::thin;
  TileSize tile{};
  Grid grid{};
};

namespace detail {
template <Scalar T>
struct BatchResults {
  BatchInfo info;
  std::vector<Real<T>> values;
  Stack x;
  Stack y;
};

template <Scalar T>
TEGULA_API BatchResults<T> eigh(const Stack& a, const Stack* vectors, const EighOptions& options);

template <Scalar T>
TEGULA_API BatchResults<T> svd(const Stack& a, const Stack* u, const Stack* vh, const SvdOptions& options);

template <Scalar T>
TEGULA_API BatchResults<T> qr(const Stack& a, const Stack* q, const Stack* r, const BatchQrOptions& options);

template <Scalar T>
TEGULA_API BatchResults<T> solve(const Stack& a, const Stack& b, const Stack* x, const SolveOptions& options);

template <Scalar T>
TEGULA_API BatchResults<T> cholesky(const Stack& a, const Stack* factor, const CholeskyOptions& options);

template <class T>
using Plain = std::remove_const_t<T>;
}  // namespace detail

/// The same on every rank.
template <Scalar T>
class [[nodiscard]] BatchValues : public BatchInfo {
 public:
  /// Those of one matrix after another.
  [[nodiscard]] const std::vector<Real<T>>& values() const& { return values_; }
  [[nodiscard]] std::vector<Real<T>> values() && { return std::move(values_); }

  /// Those of matrix k, which must exist.
  [[nodiscard]] std::span<const Real<T>> values(Index k) const& {
    const std::size_t each = values_.size() / statuses().size();
    return std::span(values_).subspan(static_cast<std::size_t>(k) * each, each);
  }
  void values(Index k) && = delete;  ///< The span would outlive them.

  /// For Tegula's own use.
  explicit BatchValues(detail::BatchResults<T>& results)
      : BatchInfo(std::move(results.info)), values_(std::move(results.values)) {}

 private:
  std::vector<Real<T>> values_;
};

// A factor that was not asked for has matrices without entries.

template <Scalar T>
class [[nodiscard]] BatchEigh : public BatchValues<T> {
 public:
  [[nodiscard]] Batch<T> vectors() const { return vectors_; }

  /// For Tegula's own use.
  explicit BatchEigh(detail::BatchResults<T> results) : BatchValues<T>(results), vectors_(results.x) {}

 private:
  Batch<T> vectors_;
};

template <Scalar T>
class [[nodiscard]] BatchSvd : public BatchValues<T> {
 public:
  [[nodiscard]] Batch<T> u() const { return u_; }
  [[nodiscard]] Batch<T> vh() const { return vh_; }

  /// For Tegula's own use.
  explicit BatchSvd(detail::BatchResults<T> results) : BatchValues<T>(results), u_(results.x), vh_(results.y) {}

 private:
  Batch<T> u_;
  Batch<T> vh_;
};

template <Scalar T>
class [[nodiscard]] BatchQr : public BatchInfo {
 public:
  [[nodiscard]] Batch<T> q() const { return q_; }
  /// Upper triangular, with a real diagonal.
  [[nodiscard]] Batch<T> r() const { return r_; }

  /// For Tegula's own use.
  explicit BatchQr(detail::BatchResults<T> results)
      : BatchInfo(std::move(results.info)), q_(results.x), r_(results.y) {}

 private:
  Batch<T> q_;
  Batch<T> r_;
};

template <Scalar T>
class [[nodiscard]] BatchSolution : public BatchInfo {
 public:
  /// The caller's batch, if one was given.
  [[nodiscard]] Batch<T> x() const { return x_; }
  /// For each matrix, its least singular value over its largest after equilibration, within a factor of the square root
  /// of its shorter side.
  [[nodiscard]] const std::vector<Real<T>>& rconds() const& { return rconds_; }
  [[nodiscard]] std::vector<Real<T>> rconds() && { return std::move(rconds_); }
  /// For each matrix, a bound on max|x - x_true| / max|x_true| in every column of X. It errs high.
  [[nodiscard]] const std::vector<Real<T>>& error_bounds() const& { return error_bounds_; }
  [[nodiscard]] std::vector<Real<T>> error_bounds() && { return std::move(error_bounds_); }
  /// For each matrix, the relative change in each entry of A and B that explains the worst column of X.
  [[nodiscard]] const std::vector<Real<T>>& backward_errors() const& { return backward_errors_; }
  [[nodiscard]] std::vector<Real<T>> backward_errors() && { return std::move(backward_errors_); }

  /// For Tegula's own use.
  explicit BatchSolution(detail::BatchResults<T> results) : BatchInfo(std::move(results.info)), x_(results.x) {
    for (auto value = results.values.begin(); value != results.values.end();) {
      for (auto* const list : {&rconds_, &error_bounds_, &backward_errors_}) list->push_back(*value++);
    }
  }

 private:
  Batch<T> x_;
  std::vector<Real<T>> rconds_;
  std::vector<Real<T>> error_bounds_;
  std::vector<Real<T>> backward_errors_;
};

template <Scalar T>
class [[nodiscard]] BatchCholesky : public BatchInfo {
 public:
  /// L, or L^H if the upper triangle was read. The other triangle is zero.
  [[nodiscard]] Batch<T> factor() const { return factor_; }

  /// For Tegula's own use.
  explicit BatchCholesky(detail::BatchResults<T> results) : BatchInfo(std::move(results.info)), factor_(results.x) {}

 private:
  Batch<T> factor_;
};

template <Scalar T>
class [[nodiscard]] BatchDeterminants : public BatchInfo {
 public:
  /// One for each matrix, the same on every rank.
  [[nodiscard]] const std::vector<LogDeterminant<T>>& values() const& { return values_; }
  [[nodiscard]] std::vector<LogDeterminant<T>> values() && { return std::move(values_); }

  /// For Tegula's own use.
  BatchDeterminants(BatchInfo info, std::vector<LogDeterminant<T>> values)
      : BatchInfo(std::move(info)), values_(std::move(values)) {}

 private:
  std::vector<LogDeterminant<T>> values_;
};

namespace detail {
template <Scalar T>
TEGULA_API BatchDeterminants<T> log_determinant(const Stack& a, const DeterminantOptions& options);
}  // namespace detail

/// The method is `automatic` or `jacobi`, and a subset is an `IndexRange`.
template <class T>
BatchEigh<detail::Plain<T>> eigh(const Batch<T>& a, const EighOptions& options = {}) {
  return BatchEigh(detail::eigh<detail::Plain<T>>(a.stack(), nullptr, options));
}

template <class T>
BatchValues<detail::Plain<T>> eigh_into(const Batch<detail::Plain<T>>& x, const Batch<T>& a,
                                        const EighOptions& options = {}) {
  return BatchEigh(detail::eigh<detail::Plain<T>>(a.stack(), &x.stack(), options));
}

/// The method is `automatic` or `jacobi`.
template <class T>
BatchSvd<detail::Plain<T>> svd(const Batch<T>& a, const SvdOptions& options = {}) {
  return BatchSvd(detail::svd<detail::Plain<T>>(a.stack(), nullptr, nullptr, options));
}

template <class T>
BatchValues<detail::Plain<T>> svd_into(const Batch<detail::Plain<T>>& u, const Batch<detail::Plain<T>>& vh,
                                       const Batch<T>& a, const SvdOptions& options = {}) {
  return BatchSvd(detail::svd<detail::Plain<T>>(a.stack(), &u.stack(), &vh.stack(), options));
}

/// By Householder's method, for any shape and rank.
template <class T>
BatchQr<detail::Plain<T>> qr(const Batch<T>& a, const BatchQrOptions& options = {}) {
  return BatchQr(detail::qr<detail::Plain<T>>(a.stack(), nullptr, nullptr, options));
}

template <class T>
BatchInfo qr_into(const Batch<detail::Plain<T>>& q, const Batch<detail::Plain<T>>& r, const Batch<T>& a,
                  const BatchQrOptions& options = {}) {
  return detail::qr<detail::Plain<T>>(a.stack(), &q.stack(), &r.stack(), options).info;
}

/// The X of least norm that minimises |A X - B|, for any shape of full rank. The method is `automatic` or `qr`.
template <class T>
BatchSolution<detail::Plain<T>> solve(const Batch<T>& a, const Batch<const detail::Plain<T>>& b,
                                      const SolveOptions& options = {}) {
  return BatchSolution(detail::solve<detail::Plain<T>>(a.stack(), b.stack(), nullptr, options));
}

template <class T>
BatchSolution<detail::Plain<T>> solve_into(const Batch<detail::Plain<T>>& x, const Batch<T>& a,
                                           const Batch<const detail::Plain<T>>& b, const SolveOptions& options = {}) {
  return BatchSolution(detail::solve<detail::Plain<T>>(a.stack(), b.stack(), &x.stack(), options));
}

template <class T>
BatchCholesky<detail::Plain<T>> cholesky(const Batch<T>& a, const CholeskyOptions& options = {}) {
  return BatchCholesky(detail::cholesky<detail::Plain<T>>(a.stack(), nullptr, options));
}

template <class T>
BatchInfo cholesky_into(const Batch<detail::Plain<T>>& factor, const Batch<T>& a, const CholeskyOptions& options = {}) {
  return detail::cholesky<detail::Plain<T>>(a.stack(), &factor.stack(), options).info;
}

/// As for one matrix. A zero pivot is no failure.
template <class T>
BatchDeterminants<detail::Plain<T>> log_determinant(const Batch<T>& a, const DeterminantOptions& options = {}) {
  return detail::log_determinant<detail::Plain<T>>(a.stack(), options);
}

}  // namespace tegula
