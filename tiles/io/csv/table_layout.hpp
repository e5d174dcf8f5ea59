// Where the numbers lie in delimited text, as inferred from its first lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "tiles/io/csv/cells.hpp"
#include "tiles/io/format.hpp"

namespace tegula::detail::formats {

enum class Labels : std::uint8_t {
  none,
  names,     ///< The first row starts with a name, so no later row may start with a number.
  declared,  ///< The header or the quoting shows that the first column is an index, whatever it holds.
};

struct TableLayout {
  char delimiter = blanks;
  bool delimiter_declared = false;
  Index first_line = 0;  ///< Of the first row of numbers, or 0 if the file declares an empty matrix.
  Index width = 0;       ///< Cells in a row, with its label.
  Labels labels = Labels::none;
  std::string first_cell;  ///< Of the first row.
  bool first_row_ends_empty = false;
  Index header_width = 0;  ///< Cells in the line above the first row, or 0 if there is none.
  Header known;            ///< The notes on what is skipped, and the shape if the matrix is empty.
};

/// Throws `FileError` if no line looks like a row of numbers. The rows themselves are not checked.
TableLayout infer_layout(const std::filesystem::path& path);

}  // namespace tegula::detail::formats
