// Element types as run-time values. The peers take untyped pointers, so only Tegula's calls need templates.
#pragma once

#include <complex>
#include <cstddef>
#include <limits>
#include <vector>

#include <tegula/types.hpp>

namespace bench {

namespace tg = tegula;
using tg::Index;
using tg::Type;

/// Holds an entry of any type exactly. All checks are computed in it.
using Number = std::complex<double>;
using Vector = std::vector<Number>;

/// Calls `visit` with a zero of the given type.
template <class Visitor>
auto with_type(Type type, const Visitor& visit) {
  if (type == Type::f32) return visit(float{});
  if (type == Type::f64) return visit(double{});
  if (type == Type::c64) return visit(std::complex<float>{});
  return visit(std::complex<double>{});
}

template <tg::Scalar T>
T narrow(Number value) {
  if constexpr (tg::is_complex<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(value.real());
  }
}

inline bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }

inline Type real_type(Type type) {
  return with_type(type, []<class T>(T) { return tg::type_of<tg::Real<T>>; });
}

inline std::size_t bytes_of(Type type, Index count) {
  return with_type(type, []<class T>(T) { return sizeof(T); }) * static_cast<std::size_t>(count);
}

inline double epsilon(Type type) {
  return with_type(type, []<class T>(T) -> double { return std::numeric_limits<tg::Real<T>>::epsilon(); });
}

/// The real operations in an algorithm whose count on real numbers is `flops`.
inline double real_flops(Type type, double flops) { return is_complex(type) ? 4 * flops : flops; }

}  // namespace bench
