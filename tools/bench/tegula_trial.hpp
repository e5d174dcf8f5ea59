// Tegula as a contender.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include <tegula/copy.hpp>

#include "trials.hpp"

namespace bench {

/// The options of a routine, with what the command line sets.
template <class RoutineOptions>
RoutineOptions as_asked(const Problem& problem, RoutineOptions chosen = {}) {
  const Options& options = problem.platform.options;
  chosen.tile = options.tile;
  chosen.grid = options.grid;
  if constexpr (requires { chosen.tf32; }) chosen.tf32 = options.tf32;
  return chosen;
}

/// The error of a result of Tegula's, given as if it had used the type's full precision. TF32 keeps ten bits.
inline double allow_for_tf32(double error, const Problem& problem, const tg::Report& report) {
  constexpr double tf32_epsilon = 0x1p-10;
  return report.tf32 ? error * std::min(problem.error_unit() / tf32_epsilon, 1.0) : error;
}

/// This rank's part of a result, to be checked as a peer's is. Collective.
template <tg::Scalar T>
HostArray host_copy(const tg::Matrix<T>& result) {
  const tg::Context context = result.context();
  const Shape shape{result.rows(), result.cols()};
  HostArray array(tg::type_of<T>, shape, result.distribution(), context.rank());
  T* entries = static_cast<T*>(array.data());
  tg::copy(result, tg::block_cyclic_view(context, entries, shape.rows, shape.cols, array.ld(), result.distribution()));
  return array;
}

/// `make(zero, distribution)` returns a trial for the type of its first argument. Collective.
template <class Make>
Contender tegula_contender(const Problem& problem, const char* routine, const Make& make) {
  return {our_library, routine, [type = problem.type, distribution = distribution_for(problem), make](const Tuning&) {
            return with_type(type, [&](auto zero) -> std::unique_ptr<Trial> { return make(zero, distribution); });
          }};
}

/// `Method::factor(problem, a)` calls Tegula, and `Method::error(problem, factors)` checks what that returned.
template <tg::Scalar T, class Method>
class TegulaFactorization final : public OperandTrial {
 public:
  using OperandTrial::OperandTrial;

  void load() override {
    factors_.reset();
    a.load();
  }

  void run() override { factors_ = Method::factor(problem, tg::overwrite(a.view<T>())); }

  double error() override { return allow_for_tf32(Method::error(problem, factors()), problem, factors().report()); }
  [[nodiscard]] std::optional<tg::Report> report() const override { return factors().report(); }

 private:
  using Factors = decltype(Method::factor(problem, tg::Overwrite<T>{}));

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only called after `run`, and `value` checks.
  [[nodiscard]] const Factors& factors() const { return factors_.value(); }

  std::optional<Factors> factors_;
};

template <class Method>
Contender tegula_factorization(const Problem& problem, const char* routine) {
  return tegula_contender(problem, routine, [&problem]<class T>(T, const auto& distribution) {
    return std::make_unique<TegulaFactorization<T, Method>>(problem, distribution);
  });
}

}  // namespace bench
