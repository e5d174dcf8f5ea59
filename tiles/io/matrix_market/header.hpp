// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tiles/io/format.hpp"
#include "tiles/io/line_reader.hpp"

namespace tegula::detail::formats {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

struct MarketHeader {
  Header matrix;
  bool coordinate = false;  ///< Each entry comes with its indices. Otherwise entries are listed down the columns.
  int parts = 1;            ///< Numbers in a value: 0 for a pattern, 2 if complex.
  Symmetry symmetry = Symmetry::general;
  Index entries = 0;  ///< Lines in the body.
};

/// Leaves `lines` at the start of the body.
MarketHeader read_market_header(LineReader& lines);

/// The next line that is neither blank nor a comment.
std::optional<std::string_view> next_market_line(LineReader& lines);

}  // namespace tegula::detail::formats
