#include "tiles/io/csv/table_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

constexpr std::string_view empty_cell = "the cell is empty; fill it in, with 0 if that is meant";

}  // namespace

bool TableRows::next_row() {
  require_row_end();
  auto line = lines_.next();
  while (line && lines_.reader().number() < layout_.first_line) line = lines_.next();
  if (!line) return false;
  cells_ = Cells(*line, layout_.delimiter);
  column_ = 0;
  if (layout_.labels != Labels::none) take_label();
  return true;
}

void TableRows::take_cell() {
  const auto cell = cells_.next();
  if (!cell) fail_ragged(column_);
  cell_ = cell->text;
  ++column_;
}

void TableRows::take_label() {
  take_cell();
  if (equal_ignoring_case(cell_, "total") || equal_ignoring_case(cell_, "sum")) {
    fail(fmt::format("the row {} looks like a summary; delete it, or rename it if it is data", excerpt(cell_)));
  }
  if (layout_.labels == Labels::declared || classify(cell_) != CellKind::number) return;
  const std::string what = layout_.first_cell.empty()
                               ? std::string(empty_cell)
                               : fmt::format(
                                     "{} is not a number, yet line {} has the number {} in this column; correct "
                                     "it, or start the line with # if it is a header",
                                     excerpt(layout_.first_cell), place().line, excerpt(cell_));
  formats::fail(lines_.reader().file().path(), what, {.line = layout_.first_line, .column = 1});
}

void TableRows::require_row_end() {
  Index width = column_;
  for (Index column = column_ + 1; const auto cell = cells_.next(); ++column) {
    if (!cell->text.empty()) width = column;
  }
  if (width == column_) return;
  if (layout_.first_row_ends_empty) {
    formats::fail(lines_.reader().file().path(),
                  fmt::format("the cell is empty, yet line {} has {} cells", place().line, width),
                  {.line = layout_.first_line, .column = layout_.width + 1});
  }
  fail_ragged(width);
}

void TableRows::fail_ragged(Index width) const {
  const bool may_be_decimal = layout_.delimiter == ',' && std::max(width, layout_.width) == 2;
  lines_.reader().fail(fmt::format("the row has {} cell{}, but line {} has {}; {}", width, width == 1 ? "" : "s",
                                   layout_.first_line, layout_.width,
                                   may_be_decimal ? "if the commas are decimal commas, add the first line 'sep=;'"
                                                  : "even them out, or start a line that is not data with #"));
}

void TableRows::fail_not_a_number() const {
  const bool may_be_header = place().line == layout_.first_line;
  if (cell_.empty() && may_be_header && column_ == 1 && layout_.width > 1) {
    fail(fmt::format("{}; if the line is a header and this column holds labels, put the names in double quotes",
                     empty_cell));
  }
  if (cell_.empty()) fail(empty_cell);
  const bool damaged = classify(cell_) == CellKind::damaged;
  fail(fmt::format(
      "{} is not a number; {}{}", excerpt(cell_),
      damaged ? "write a plain one, with no units or thousands separators" : "correct it, or remove its column",
      may_be_header || !damaged ? "; a line that is not data can start with #" : ""));
}

}  // namespace tegula::detail::formats
