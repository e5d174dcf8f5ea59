// One small call of each routine, for what must hold of them all.
#pragma once

#include <map>

#include "tests/support/dense.hpp"

namespace tegula::test {

/// Each takes a positive definite matrix, which it keeps.
inline std::map<std::string, std::function<void(const Matrix<double>&)>> each_routine() {
  using A = const Matrix<double>&;
  const auto solve_by = [](SolveMethod method) { return [method](A a) { (void)solve(a, a, {.method = method}); }; };
  const auto qr_by = [](QrMethod method) { return [method](A a) { (void)qr(a, {.method = method}).q(); }; };
  return {{"qr", qr_by(QrMethod::householder)},
          {"tsqr", qr_by(QrMethod::tsqr)},
          {"givens", qr_by(QrMethod::givens)},
          {"pivoted", qr_by(QrMethod::pivoted)},
          {"cholesky", [](A a) { (void)cholesky(a).inverse(); }},
          {"lu", [](A a) { (void)lu(a).solve(a); }},
          {"solve", solve_by(SolveMethod::automatic)},
          {"mixed solve", solve_by(SolveMethod::mixed)},
          {"solve by svd", solve_by(SolveMethod::svd)},
          {"eigh", [](A a) { (void)eigh(a); }},
          {"generalized eigh", [](A a) { (void)eigh(a, a); }},
          {"jacobi", [](A a) { (void)eigh(a, {.method = EighMethod::jacobi}); }},
          {"svd", [](A a) { (void)svd(a); }},
          {"multiply", [](A a) { (void)multiply(a, multiply(a, a)); }}};
}

inline bool on_last_rank() { return ctx().rank() == ctx().ranks() - 1; }

inline void expect_usable(const Context& context) {
  const Dense a = noise(Type::f64, 20, 12);
  expect_qr(a, qr(matrix_of<double>(a, small_tiles(), context)));
}

}  // namespace tegula::test
