#include "tiles/io/csv/table_lines.hpp"

#include "tiles/io/csv/cells.hpp"
#include "tiles/io/limits.hpp"
#include "tiles/io/numbers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

bool is_comment(std::string_view text) {
  return text.starts_with('%') || (text.starts_with('#') && !starts_with_formula_error(text));
}

/// Two quotes alone are no empty row: that is how pandas writes a missing value in a single column.
bool is_empty_row(std::string_view text) {
  return text.find_first_not_of(" \t,;|\"") == std::string_view::npos && text != "\"\"";
}

/// Cuts "1 2 # remark" short. A hash anywhere else may be part of a label.
std::string_view without_remark(std::string_view line) {
  const std::size_t hash = line.find("# ");
  if (hash == std::string_view::npos || hash == 0 || !is_blank(line[hash - 1])) return line;
  const std::string_view before = line.substr(0, line.find_last_not_of(" \t", hash - 1) + 1);
  return !before.empty() && is_digit(before.back()) && !contains(before, '"') ? before : line;
}

std::optional<char> delimiter_declared_by(std::string_view line) {
  consume(line, "\"");
  if (line.size() < 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return std::nullopt;
  return line[4];
}

}  // namespace

std::optional<std::string_view> TableLines::next() {
  Index empty_rows = 0;
  while (const auto line = reader_.next()) {
    const std::string_view text = trim(*line);
    if (is_empty_row(text)) {
      ++empty_rows;
    } else if (is_comment(text)) {
      read_comment(text);
    } else if (const auto delimiter = started_ ? std::nullopt : delimiter_declared_by(*line)) {
      declared_delimiter_ = delimiter;
    } else {
      if (started_) empty_rows_ += empty_rows;
      started_ = true;
      return without_remark(*line);
    }
  }
  return std::nullopt;
}

void TableLines::read_comment(std::string_view comment) {
  ++comments_;
  octave_.observe(comment, reader_);
  if (consume(comment, empty_table_comment)) {
    const auto rows = parse_count(take_word(comment));
    take_word(comment);
    const auto cols = parse_count(take_word(comment));
    if (rows && cols && (*rows == 0 || *cols == 0) && shape_fits(*rows, *cols)) {
      declared_empty_ = Header{.rows = *rows, .cols = *cols, .notes = {}};
    }
  } else if (equal_ignoring_case(take_word(comment), "%%MatrixMarket")) {
    // Its size line and entries would pass for a table of three columns.
    reader_.fail("this is a Matrix Market file; give it the extension .mtx");
  }
}

}  // namespace tegula::detail::formats
