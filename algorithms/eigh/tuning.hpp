// How many bits of its low values a graded eigenproblem may lose.
#pragma once

#include <limits>

#include <tegula/types.hpp>

namespace tegula::detail::tuning {

/// One reduction has errors of epsilon times the largest entry. Up to this ratio of that entry to the scale of the
/// least row, the low values keep more than half of their bits, and more would cost several times as long.
template <Scalar T>
inline constexpr double widest_ungraded = std::same_as<Real<T>, float> ? 0x1p10 : 0x1p16;

/// The ratio of the largest value of a level to its least. That one's relative error is epsilon times this, and so is
/// the angle by which its vector leans towards those below, which must stay well under the root of epsilon.
inline constexpr double level_width = 64;

/// A step of decoupling gains all the digits that a level has. One that gains less than this factor has met rounding.
inline constexpr double least_decoupling_gain = 16;

/// The exponent of the largest entry of a graded matrix: high, so that its low entries stay clear of underflow, but
/// with room for the order and for the condition of B.
template <Scalar T>
inline constexpr int graded_exponent =
    std::numeric_limits<Real<T>>::max_exponent - std::numeric_limits<Real<T>>::digits - 16;

}  // namespace tegula::detail::tuning
