// Eigenproblems and the SVD. Vectors are always orthogonal, so no tolerance is read and no cluster reported.
#pragma once

#include <algorithm>

#include "interop/scalapack/elimination.hpp"

namespace tegula::scalapack {

/// The arguments that the eigensolvers share. Each reads the groups that it has.
template <Scalar T>
class Eigenproblem {
 public:
  Eigenproblem(Invocation& call, bool has_range)
      : call_(call),
        with_vectors_(call.letter("NV") == 'V'),
        range_(has_range ? call.letter("AVI") : 'A'),
        uplo_(call.uplo()),
        n_(call.size("n")),
        a_(call.matrix(n_, n_)) {}

  [[nodiscard]] Size order() const { return n_; }
  [[nodiscard]] Uplo uplo() const { return uplo_; }
  [[nodiscard]] const Operand& a() const { return a_; }

  /// VL, VU, IL and IU.
  void read_subset() {
    const auto* const lower = call_.pointer<Real<T>>();
    const auto* const upper = call_.pointer<Real<T>>();
    const int* const first = call_.pointer<int>();
    const int* const last = call_.pointer<int>();
    if (range_ == 'V' && n_ > 0) {
      call_.require(*lower < *upper, call_.position() - 2);
      subset_ = ValueRange{*lower, *upper};
    } else if (range_ == 'I') {
      call_.require(*first >= 1 && *first <= std::max<Index>(n_, 1), call_.position() - 1);
      call_.require(*last >= std::min<Index>(n_, *first) && *last <= n_, call_.position());
      subset_ = IndexRange{*first - Index{1}, *last};
      columns_.value = std::max<Index>(*last - Index{*first} + 1, 0);
    }
  }

  /// M and NZ.
  void read_counts() {
    value_count_ = call_.pointer<int>();
    vector_count_ = call_.pointer<int>();
  }

  void read_values() { values_ = call_.pointer<Real<T>>(); }
  void read_vectors() { z_ = call_.matrix_if(with_vectors_, n_, columns_); }

  void read_workspace(bool has_integers) {
    call_.workspace<T>();
    if (is_complex<T>) call_.workspace<Real<T>>();
    if (has_integers) call_.workspace<int>();
  }

  /// All that p?syevx has after its first matrix, which is what p?sygvx has after its second.
  void read_expert_arguments() {
    read_subset();
    call_.pointer<Real<T>>();  // ABSTOL
    read_counts();
    read_values();
    call_.pointer<Real<T>>();  // ORFAC
    read_vectors();
    read_workspace(true);
    failures = call_.pointer<int>();
    clusters_ = call_.pointer<int>();
    call_.pointer<Real<T>>();  // GAP
  }

  [[nodiscard]] EighOptions options() const {
    return {.vectors = with_vectors_ ? Vectors::thin : Vectors::none, .uplo = uplo_, .subset = subset_};
  }

  /// Collective.
  void store(const std::vector<Real<T>>& values, const Matrix<T>& vectors) const {
    const auto count = static_cast<int>(values.size());
    std::ranges::copy(values, values_);
    if (value_count_ != nullptr) *value_count_ = count;
    if (!z_) return;
    tegula::copy(vectors, z_->view<T>(vectors.context()).block(0, 0, n_, count));
    if (vector_count_ != nullptr) *vector_count_ = count;
    if (clusters_ == nullptr) return;
    std::fill_n(failures, count, 0);
    std::fill_n(clusters_, 2 * a_.grid().rows * a_.grid().cols, 0);
  }

  void run_standard() {
    call_.run([this](const Context& context) {
      const Eigh<T> pairs = eigh(redistribute(a_.hermitian_view<T>(context)), options());
      store(pairs.values(), pairs.vectors());
      return 0;
    });
  }

  int* failures = nullptr;

 private:
  Invocation& call_;
  bool with_vectors_;
  char range_;
  Uplo uplo_;
  Size n_;
  Operand a_;
  Size columns_ = n_;
  decltype(EighOptions::subset) subset_;
  Real<T>* values_ = nullptr;
  std::optional<Operand> z_;
  int* value_count_ = nullptr;
  int* vector_count_ = nullptr;
  int* clusters_ = nullptr;
};

template <Scalar T>
void all_pairs(Invocation& call, bool has_integer_workspace) {
  Eigenproblem<T> problem(call, false);
  problem.read_values();
  problem.read_vectors();
  problem.read_workspace(has_integer_workspace);
  problem.run_standard();
}

template <Scalar T>
void syev(Invocation& call) {
  all_pairs<T>(call, false);
}

template <Scalar T>
void syevd(Invocation& call) {
  all_pairs<T>(call, true);
}

template <Scalar T>
void syevx(Invocation& call) {
  Eigenproblem<T> problem(call, true);
  problem.read_expert_arguments();
  problem.run_standard();
}

template <Scalar T>
void syevr(Invocation& call) {
  Eigenproblem<T> problem(call, true);
  problem.read_subset();
  problem.read_counts();
  problem.read_values();
  problem.read_vectors();
  problem.read_workspace(true);
  problem.run_standard();
}

template <Scalar T, bool has_workspace>
void reduce_to_standard(Invocation& call) {
  const int type = *call.pointer<int>();
  call.require(type >= 1 && type <= 3, call.position());
  const Uplo uplo = call.uplo();
  const Size n = call.size("n");
  const Operand a = call.matrix(n, n);
  const Operand b = call.matrix(n, n);
  auto* const scale = call.pointer<Real<T>>();
  if (has_workspace) call.workspace<T>();
  call.run([&](const Context& context) {
    *scale = 1;
    lapack::hegst(type, uplo, a.hermitian_view<T>(context), b.view<T>(context));
    return 0;
  });
}

template <Scalar T>
inline constexpr auto hegst = reduce_to_standard<T, false>;
template <Scalar T>
inline constexpr auto hengst = reduce_to_standard<T, true>;

/// Type 2 is A B x = lambda x, and type 3 is B A x = lambda x. With B = L L^H, both have the values of L^H A L.
template <Scalar T>
void solve_with_factor(const Eigenproblem<T>& problem, int type, const Matrix<T>& factor) {
  const Uplo uplo = problem.uplo();
  Matrix<T> a = redistribute(problem.a().template hermitian_view<T>(factor.context()));
  if (type == 1) {
    const Eigh<T> pairs = eigh(std::move(a), cholesky_from_packed(factor, uplo), problem.options());
    return problem.store(pairs.values(), pairs.vectors());
  }
  lapack::hegst(type, uplo, a.view(), factor);
  const Eigh<T> pairs = eigh(std::move(a), problem.options());
  const TriangularOptions how{.op = (type == 3) == (uplo == Uplo::lower) ? Op::none : Op::adjoint};
  problem.store(pairs.values(), type == 3 ? multiply_triangular(uplo, factor, pairs.vectors(), how)
                                          : solve_triangular(uplo, factor, pairs.vectors(), how));
}

template <Scalar T>
void sygvx(Invocation& call) {
  const int type = *call.pointer<int>();
  call.require(type >= 1 && type <= 3, call.position());
  Eigenproblem<T> problem(call, true);
  const Operand b = call.matrix(problem.order(), problem.order());
  problem.read_expert_arguments();
  const auto not_definite = [&](Index minor) {
    problem.failures[0] = static_cast<int>(minor);
    return 16;
  };
  call.run([&](const Context& context) {
    Matrix<T> factor = redistribute(b.hermitian_view<T>(context));  // So the call can be passed on until the end.
    try {
      call.blame(b);
      lapack::potrf(problem.uplo(), factor.view());
      call.blame(problem.a());
      solve_with_factor(problem, type, factor);
      call.commit();
      tegula::copy(factor, b.view<T>(context));
      return 0;
    } catch (const NotPositiveDefinite& error) {
      return not_definite(error.pivot() + 1);
    } catch (const lapack::Interrupted& error) {  // Only a copy is lost.
      throw ResourceError(error.what());
    } catch (const Singular&) {  // To working precision, so only B as a whole is to blame.
      return not_definite(problem.order());
    }
  });
}

template <Scalar T>
void gesvd(Invocation& call) {
  const bool left = call.letter("NV") == 'V';
  const bool right = call.letter("NV") == 'V';
  const Size m = call.size("m");
  const Size n = call.size("n");
  const Operand a = call.matrix(m, n);
  auto* const values = call.pointer<Real<T>>();
  const std::optional<Operand> u = call.matrix_if(left, m, m < n ? m : n);
  const std::optional<Operand> vh = call.matrix_if(right, m < n ? m : n, n);
  call.workspace<T>();
  if (is_complex<T>) call.pointer<Real<T>>();  // RWORK, which has no length.
  call.run([&](const Context& context) {
    const Svd<T> d = svd(redistribute(a.view<T>(context)),
                         {.u = left ? Vectors::thin : Vectors::none, .vh = right ? Vectors::thin : Vectors::none});
    std::ranges::copy(d.values(), values);
    if (u) tegula::copy(d.u(), u->view<T>(context));
    if (vh) tegula::copy(d.vh(), vh->view<T>(context));
    return 0;
  });
}

}  // namespace tegula::scalapack
