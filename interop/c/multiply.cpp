// Products in the C interface.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "interop/c/call.hpp"
#include "interop/c/options.hpp"

namespace tegula::c {
namespace {

template <Scalar T>
T scalar_of(const Context& context, tegula_scalar given, std::string_view argument) {
  const auto fits = [](double part) {
    return std::islessequal(std::abs(part), double{std::numeric_limits<Real<T>>::max()});
  };
  if (!fits(given.re) || !fits(given.im))
    detail::refuse(context, fmt::format("{} must be a finite number in {}", argument, name(type_of<T>)));
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(given.re), static_cast<Real<T>>(given.im)};
  } else {
    if (given.im != 0)
      detail::refuse(context,
                     fmt::format("{} has an imaginary part, but A has the type {}", argument, name(type_of<T>)));
    return static_cast<T>(given.re);
  }
}

}  // namespace
}  // namespace tegula::c

using namespace tegula;
using namespace tegula::c;

tegula_status tegula_multiply(tegula_context* context, int op_a, int op_b, tegula_scalar alpha, const tegula_array* a,
                              const tegula_array* b, tegula_scalar beta, const tegula_array* c) {
  return call(context, a, [&]<class T>(const Context& on) {
    const MultiplyOptions ops{.op_a = or_refuse(on, op_of, op_a, "op_a"), .op_b = or_refuse(on, op_of, op_b, "op_b")};
    multiply(scalar_of<T>(on, alpha, "alpha"), view_of<T>(on, a, "A"), view_of<T>(on, b, "B"),
             scalar_of<T>(on, beta, "beta"), view_of<T>(on, c, "C"), ops);
  });
}
