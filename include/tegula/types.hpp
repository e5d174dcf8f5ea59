// The vocabulary that every part of the interface shares.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

#include <tegula/api.h>

namespace tegula {

/// Sizes and offsets. Indices count from zero.
using Index = std::int64_t;

/// The four element types.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// The type of the real part of `T`.
template <class T>
using Real = decltype(std::real(std::declval<T>()));

template <class T>
inline constexpr bool is_complex = !std::same_as<std::remove_const_t<T>, Real<T>>;

/// An element type as a run-time value.
enum class Type { f32, f64, c64, c128 };

template <Scalar T>
inline constexpr Type type_of =
    std::same_as<Real<T>, float> ? (is_complex<T> ? Type::c64 : Type::f32) : (is_complex<T> ? Type::c128 : Type::f64);

constexpr std::string_view name(Type type) {
  switch (type) {
    case Type::f32: return "f32";
    case Type::f64: return "f64";
    case Type::c64: return "c64";
    case Type::c128: return "c128";
  }
  return "unknown";
}

/// How an operand is read. The adjoint is the conjugate transpose.
enum class Op { none, transpose, adjoint };

/// The side on which an operator stands.
enum class Side { left, right };

/// The triangle that is read.
enum class Uplo { lower, upper };

/// What a triangle stands for. For real matrices the two are the same.
enum class Symmetry { hermitian, symmetric };

/// Whether a triangle's diagonal is read, or taken to be all ones.
enum class Diagonal { stored, unit };

/// How many columns of an orthogonal factor are formed.
enum class Vectors { none, thin, full };

/// Where the values of a tridiagonal or bidiagonal matrix are found. GPUs, if there are any, form the vectors either
/// way.
enum class Placement {
  automatic,  ///< On the GPUs if the context has any.
  host,       ///< On the cores, by divide and conquer, which gives the same bits with and without vectors.
  device,     ///< On the GPUs, by divide and conquer, or by bisection without vectors. The context must have one.
};

}  // namespace tegula
