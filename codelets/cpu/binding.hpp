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

/// OpenBLAS 0.3.21 from GCC 12 has a complex `gemv` that reads the entry after the last of x, and so faults at the end
/// of a mapping. LAPACK passes it rows too. These are the entries to add to memory whose rows have such a stride.
template <Scalar T>
constexpr Index overread(Index stride) {
  return is_complex<T> ? stride : 0;
}

/// Tiles and their leading dimensions are kept below 2^31.
inline int narrow(Index size) { return static_cast<int>(size); }

}  // namespace tegula::detail::cpu
