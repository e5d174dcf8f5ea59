// Factorizations that a C program keeps.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "interop/c/call.hpp"
#include "interop/c/options.hpp"
#include "interop/c/results.hpp"

/// Any kind and type of factorization. It shares the C++ context, and so may outlive the C one.
struct tegula_factorization {  // NOLINT(readability-identifier-naming)
  explicit tegula_factorization(const tegula::Context& made_on) : context(made_on) {}
  tegula_factorization(const tegula_factorization&) = delete;
  tegula_factorization& operator=(const tegula_factorization&) = delete;
  virtual ~tegula_factorization() = default;

  [[nodiscard]] virtual const tegula::Report& report() const = 0;
  virtual void solve(tegula::Op op, const tegula_array* b, const tegula_array* x) const = 0;
  [[nodiscard]] virtual double rcond() const = 0;
  [[nodiscard]] virtual tegula::LogDeterminant<std::complex<double>> log_determinant() const = 0;
  [[nodiscard]] virtual tegula::Inertia inertia() const = 0;

  tegula::Context context;
};

namespace tegula::c {
namespace {

template <Scalar T, class Factors>
class Factorization final : public tegula_factorization {
 public:
  Factorization(const Context& made_on, Factors factors)
      : tegula_factorization(made_on), factors_(std::move(factors)) {}

  [[nodiscard]] const Report& report() const override { return factors_.report(); }

  void solve(Op op, const tegula_array* b, const tegula_array* x) const override {
    const View<T> right = view_of<T>(context, b, "B");
    const View<T> solution = view_of<T>(context, x, "X");
    if constexpr (is_qr) {
      if (op != Op::none) detail::refuse(context, "a QR factorization solves only with TEGULA_OP_NONE");
      factors_.solve(right, solution);
    } else {
      factors_.solve(right, solution, op);
    }
  }

  [[nodiscard]] double rcond() const override {
    if constexpr (is_qr) {
      detail::refuse(context, "rcond needs a Cholesky, an LDL or an LU factorization, and not a QR");
    } else {
      return factors_.rcond();
    }
  }

  [[nodiscard]] LogDeterminant<std::complex<double>> log_determinant() const override {
    if constexpr (is_qr) {
      throw InvalidArgument("the determinant needs a Cholesky, an LDL or an LU factorization, and not a QR");
    } else if constexpr (!std::same_as<Factors, Cholesky<T>>) {
      const LogDeterminant<T> determinant = factors_.log_determinant();
      return {determinant.sign, determinant.log_modulus};
    } else {
      return {.log_modulus = factors_.log_determinant()};
    }
  }

  [[nodiscard]] Inertia inertia() const override {
    if constexpr (std::same_as<Factors, Ldl<T>>) return factors_.inertia();
    throw InvalidArgument("the inertia needs an LDL factorization");
  }

 private:
  static constexpr bool is_qr = std::same_as<Factors, Qr<T>>;

  Factors factors_;
};

template <Scalar T, class Factors>
std::unique_ptr<tegula_factorization> keep(const Context& context, const Factors& factors) {
  return std::make_unique<Factorization<T, Factors>>(context, factors);
}

template <Scalar T>
std::unique_ptr<tegula_factorization> factorize(const Context& context, Routine routine, const tegula_array* a,
                                                const tegula_options* options) {
  return with_input<T>(context, a, "A", [&](const auto& input) {
    switch (routine) {
      case Routine::cholesky:
        return keep<T>(context, cholesky(input, or_refuse(context, cholesky_options, options, uplo_of(*a))));
      case Routine::ldl:
        return keep<T>(context, ldl(input, or_refuse(context, ldl_options, options, uplo_of(*a), symmetry_of(*a))));
      case Routine::lu: return keep<T>(context, lu(input, or_refuse(context, lu_options, options)));
      case Routine::qr: return keep<T>(context, qr(input, or_refuse(context, qr_options, options)));
      default: detail::refuse(context, "only a Cholesky, an LDL, an LU or a QR can be kept as a factorization");
    }
  });
}

const tegula_factorization& checked_factorization(const Context& context, const tegula_factorization* factorization) {
  if (factorization == nullptr) detail::refuse(context, "the factorization is null");
  if (factorization->context != context) detail::refuse(context, "the factorization was made on another context");
  return *factorization;
}

}  // namespace
}  // namespace tegula::c

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_factorize(tegula_context* context, int routine, const tegula_array* a,
                               tegula_factorization** factorization, const tegula_options* options,
                               tegula_result* result) {
  if (factorization != nullptr) *factorization = nullptr;
  return call(context, a, [&]<class T>(const Context& on) {
    if (factorization == nullptr) detail::refuse(on, "the place for the factorization is null");
    auto made = factorize<T>(on, or_refuse(on, routine_of, routine), a, options);
    describe(made->report(), result);
    *factorization = made.release();
  });
}

tegula_status tegula_solve_factored(tegula_context* context, const tegula_factorization* factorization, int op,
                                    const tegula_array* b, const tegula_array* x) {
  return guarded([&] {
    const Context& on = begin_call(context);
    checked_factorization(on, factorization).solve(or_refuse(on, op_of, op, "op"), b, x);
  });
}

tegula_status tegula_rcond(tegula_context* context, const tegula_factorization* factorization, double* rcond) {
  return guarded([&] {
    const Context& on = begin_call(context);
    if (rcond == nullptr) detail::refuse(on, "the place for rcond is null");
    *rcond = checked_factorization(on, factorization).rcond();
  });
}

tegula_status tegula_log_determinant(const tegula_factorization* factorization, double* log_modulus,
                                     tegula_scalar* sign) {
  return guarded([&] {
    if (factorization == nullptr) throw InvalidArgument("the factorization is null");
    if (log_modulus == nullptr) throw InvalidArgument("the place for the logarithm is null");
    const auto determinant = factorization->log_determinant();
    *log_modulus = determinant.log_modulus;
    if (sign != nullptr) *sign = {determinant.sign.real(), determinant.sign.imag()};
  });
}

tegula_status tegula_inertia(const tegula_factorization* factorization, int64_t* inertia) {
  return guarded([&] {
    if (factorization == nullptr) throw InvalidArgument("the factorization is null");
    if (inertia == nullptr) throw InvalidArgument("the place for the inertia is null");
    const auto [positive, negative, zero] = factorization->inertia();
    std::ranges::copy(std::array{positive, negative, zero}, inertia);
  });
}

void tegula_free_factorization(tegula_factorization* factorization) { delete factorization; }
