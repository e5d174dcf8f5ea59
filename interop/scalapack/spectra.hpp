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
      const Eigh<T> pairs = eigh(call_.retiled_hermitian<T>(context, a_), options());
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

/// Collective. The H with A = H + H^H that is zero outside the triangle. That is all of A which may be changed.
template <Scalar T>
Matrix<T> half_of(const Context& context, Uplo uplo, const Operand& a, Index n) {
  std::vector<T> before;
  a.for_each_in_square<T>(0, n, [&](Index i, Index j, T& entry) {
    before.push_back(entry);
    if (i == j) entry = std::real(entry) / 2;
    if (uplo == Uplo::lower ? i < j : i > j) entry = 0;
  });
  const auto restore = [&](void* /*unused*/) {
    a.for_each_in_square<T>(0, n, [old = before.data()](Index, Index, T& entry) mutable { entry = *old++; });
  };
  const std::unique_ptr<void, decltype(restore)> restorer(&before, restore);
  return redistribute(a.view<T>(context));
}

/// A B x = lambda x, or B A x = lambda x. With B = L L^H, both have the values of L^H A L.
template <Scalar T>
void solve_product(const Eigenproblem<T>& problem, bool b_comes_first, const Matrix<T>& l) {
  Matrix<T> standard;
  {
    const Matrix<T> hl = multiply(half_of<T>(l.context(), problem.uplo(), problem.a(), l.rows()), l);
    standard = multiply(l, hl, {.op_a = Op::adjoint});
    multiply(T{1}, hl, l, T{1}, standard.view(), {.op_a = Op::adjoint});
  }
  const Eigh<T> pairs = eigh(std::move(standard), problem.options());
  problem.store(pairs.values(), b_comes_first ? multiply(l, pairs.vectors())
                                              : solve_triangular(Uplo::lower, l, pairs.vectors(), {.op = Op::adjoint}));
}

template <Scalar T>
void sygvx(Invocation& call) {
  constexpr Index not_definite = 16;
  const int type = *call.pointer<int>();
  call.require(type >= 1 && type <= 3, call.position());
  Eigenproblem<T> problem(call, true);
  const Operand b = call.matrix(problem.order(), problem.order());
  problem.read_expert_arguments();

  call.run([&](const Context& context) {
    const Index minor = with_cholesky<T>(call, context, problem.uplo(), b, [&](const Cholesky<T>& f, Matrix<T> factor) {
      factor = {};
      call.blame(problem.a());
      if (type != 1) {
        solve_product(problem, type == 3, f.factor());
        return Index{0};
      }
      try {
        const Eigh<T> pairs = eigh(call.retiled_hermitian<T>(context, problem.a()), f, problem.options());
        problem.store(pairs.values(), pairs.vectors());
        return Index{0};
      } catch (const Singular&) {  // To working precision, so only B as a whole is to blame.
        return f.rows();
      }
    });
    if (minor != 0) problem.failures[0] = static_cast<int>(minor);
    return minor == 0 ? 0 : not_definite;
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
    const Svd<T> d = svd(call.retiled<T>(context, a),
                         {.u = left ? Vectors::thin : Vectors::none, .vh = right ? Vectors::thin : Vectors::none});
    std::ranges::copy(d.values(), values);
    if (u) tegula::copy(d.u(), u->view<T>(context));
    if (vh) tegula::copy(d.vh(), vh->view<T>(context));
    return 0;
  });
}

}  // namespace tegula::scalapack
