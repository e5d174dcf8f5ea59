// From the element types of files to the one that a command computes in.
#pragma once

#include <complex>

#include <tegula/types.hpp>

namespace tegula::cli {

/// The narrowest type that holds the values of both.
constexpr Type common_type(Type a, Type b) {
  const auto either_is = [=](Type type) { return a == type || b == type; };
  const bool doubled = either_is(Type::f64) || either_is(Type::c128);
  if (either_is(Type::c64) || either_is(Type::c128)) return doubled ? Type::c128 : Type::c64;
  return doubled ? Type::f64 : Type::f32;
}

/// Calls a lambda that is a template over the element type.
template <class Action>
void with_type(Type type, const Action& action) {
  switch (type) {
    case Type::f32: action.template operator()<float>(); break;
    case Type::f64: action.template operator()<double>(); break;
    case Type::c64: action.template operator()<std::complex<float>>(); break;
    case Type::c128: action.template operator()<std::complex<double>>(); break;
  }
}

}  // namespace tegula::cli
