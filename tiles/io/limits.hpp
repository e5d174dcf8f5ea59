// The sizes that bound what reading and writing may take. docs/formats.md states them for users.
#pragma once

#include <cstddef>

#include <tegula/types.hpp>

namespace tegula::detail::formats {

/// tools/fuzz shrinks the sizes, so that its short inputs straddle buffers and reach the limits.
#ifdef TEGULA_FUZZING
inline constexpr bool fuzzing = true;
#else
inline constexpr bool fuzzing = false;
#endif

/// Large enough to hide the cost of a system call, small enough to stay in the L2 cache.
inline constexpr std::size_t buffer_bytes = fuzzing ? 64 : std::size_t{256} << 10U;

/// Holds ten million doubles at full precision.
inline constexpr std::size_t max_line_bytes = fuzzing ? 2048 : std::size_t{256} << 20U;

/// The header of a plain array takes about 128 bytes.
inline constexpr std::size_t max_npy_header_bytes = std::size_t{64} << 10U;

/// The layout of a table is inferred from its first lines: this many, or fewer if they are long.
inline constexpr std::size_t sample_lines = fuzzing ? 16 : 1000;
inline constexpr std::size_t sample_bytes = fuzzing ? 512 : std::size_t{1} << 20U;

/// Keeps the byte count of a matrix of any type within an `Index`.
inline constexpr Index max_entries = Index{1} << 58U;

constexpr bool shape_fits(Index rows, Index cols) {
  return rows <= max_entries && cols <= max_entries && (cols == 0 || rows <= max_entries / cols);
}

}  // namespace tegula::detail::formats
