// The cells of one line of delimited text, and what each looks like.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tegula::detail::formats {

/// The delimiter that stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

struct Cell {
  std::string_view text;  ///< Without its quotes and the blanks around it.
  bool quoted = false;
};

/// Splits a line lazily, so that a long one takes no memory. A line that ends in a delimiter ends in an empty cell.
/// Quotes and round brackets keep a cell together, and so does the sign in `1 + 2i`.
class Cells {
 public:
  Cells() = default;
  Cells(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter), done_(false) {}

  std::optional<Cell> next();

 private:
  [[nodiscard]] std::size_t quoted_length() const;

  std::string_view rest_;
  char delimiter_ = blanks;
  bool done_ = true;
};

enum class CellKind : std::uint8_t {
  empty,
  number,
  damaged,  ///< Probably meant as a number: `1.2.x`, `O.5`, `12 kg`, `NA`. Never skipped as a name.
  name,     ///< Any other text, dates and times included.
};

CellKind classify(std::string_view text);

/// Whether the text starts with what a spreadsheet shows for a failed formula, such as `#DIV/0!`.
bool starts_with_formula_error(std::string_view text);

}  // namespace tegula::detail::formats
