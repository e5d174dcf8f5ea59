// What the calls of CBLAS and LAPACKE share.
#pragma once

#include <tuple>

#include "runtime/scalars.hpp"

namespace tegula::detail::cpu {

/// The routine for `T`, of those for f32, f64, c64 and c128.
template <Scalar T, class... Routines>
auto pick(Routines... routines) {
  return std::get<static_cast<std::size_t>(type_of<T>)>(std::tuple(routines...));
}

/// Tiles and their leading dimensions are kept below 2^31.
inline int narrow(Index size) { return static_cast<int>(size); }

}  // namespace tegula::detail::cpu
