// A Givens rotation kept as one number, its tangent. Cosine and sine both come back with full relative accuracy.
// Complex numbers are given by their parts, so that cores and devices share this code.
#pragma once

#include <cmath>

#include "runtime/block.hpp"

namespace tegula::detail {

template <std::floating_point R>
struct Rotation {
  R c;
  R s_re;
  R s_im;
};

template <std::floating_point R>
struct Tangent {
  /// From here on the cosine is zero. Its square is still far from overflow.
  static constexpr R steep = std::same_as<R, float> ? R{0x1p60} : static_cast<R>(0x1p500);

  R re;
  R im;

  /// Of the rotation that turns (f, g) into (r, 0), with f and r real. If both are zero, it is a quarter turn.
  TEGULA_HOST_DEVICE static Tangent of(R f, R g_re, R g_im) {
    const R size = larger(g_re, g_im);
    if (size == 0 && f == 0) return {2 * steep, 0};
    if (size / steep < std::abs(f)) return {g_re / f, g_im / f};
    return {g_re / size * (2 * steep), g_im / size * (2 * steep)};
  }

  /// A cosine near 1 is found from its distance to 1. The root of a number just above 1 rounds down far more often than
  /// up, so with its reciprocal as the cosine, a row would grow by eps / 4 in each of a long run of rotations.
  [[nodiscard]] TEGULA_HOST_DEVICE Rotation<R> rotation() const {
    const R square = (re * re) + (im * im);
    const R secant = std::sqrt(1 + square);
    const bool gentle = square < 1;
    const R quotient = (gentle ? square : 1) / (gentle ? 1 + square + secant : secant);
    const R scale = gentle ? 1 - quotient : quotient;
    return {larger(re, im) < steep ? scale : 0, re * scale, im * scale};
  }

 private:
  TEGULA_HOST_DEVICE static R larger(R a, R b) { return std::abs(a) < std::abs(b) ? std::abs(b) : std::abs(a); }
};

}  // namespace tegula::detail
