// The header of a NumPy .npy file: a magic string, a version, a length, and a Python dictionary of that length.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tiles/io/format.hpp"
#include "tiles/io/input_file.hpp"

namespace tegula::detail::formats {

/// How an entry is stored: as one number, or as two if it is complex.
struct Dtype {
  enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating };
  Kind kind = Kind::floating;
  std::size_t number_bytes = 0;
  std::size_t parts = 1;
  bool swapped = false;  ///< The byte order is not this machine's.
};

struct NpyHeader {
  Header matrix;
  Dtype dtype;
  Order order = Order::along_rows;
  Index bytes = 0;  ///< Before the first entry.
};

/// Leaves `file` at the first entry.
NpyHeader read_npy_header(InputFile& file);

/// Throws `FileError` if a file of `size` bytes lacks some entries, and adds a note if it has bytes to spare.
void check_npy_size(const std::filesystem::path& path, NpyHeader& header, Index size);

/// The bytes that precede an array in this machine's byte order: a batch in C order, or else in Fortran's.
std::string format_npy_header(const Header& matrix);

}  // namespace tegula::detail::formats
