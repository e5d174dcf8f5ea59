#include "tiles/io/csv/table_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

constexpr std::string_view bracket_fix = "write a complex number as 1+2j, and a negative one with a minus sign";

std::string_view without_sign(std::string_view text) {
  if (!consume(text, "-")) consume(text, "+");
  return text;
}

/// One to three digits that do not start with 0, a mark, and exactly three digits.
bool may_be_grouped(std::string_view text, char mark) {
  text = without_sign(text);
  const std::size_t at = text.find(mark);
  return at <= 3 && text.size() == at + 4 && text.front() != '0' && all_digits(text.substr(0, at)) &&
         all_digits(text.substr(at + 1));
}

}  // namespace

void TableDoubts::observe(Index row, Index col, bool bracketed) {
  observe_brackets(row, col, bracketed);
  if (!bracketed) observe_mark();
  if (comma_pairs_) observe_comma_pair(col);
  observe_counting(row, col);
}

void TableDoubts::settle(Header& header) const {
  settle_brackets(header);
  settle_mark(header);
  settle_comma_pairs(header);
  settle_counting(header);
}

void TableDoubts::fail(Place place, std::string_view what) const {
  formats::fail(table_->lines().reader().file().path(), what, place);
}

void TableDoubts::observe_brackets(Index row, Index col, bool bracketed) {
  const std::string_view text = table_->cell();
  if (row == 0 && col == 0) {
    first_cell_ = witness();
    bracketed_ = bracketed;
  }
  if (bracketed != bracketed_) {
    table_->fail(fmt::format("{} and {} on line {} mix pairs in brackets with other numbers; {}", excerpt(text),
                             excerpt(first_cell_.text), first_cell_.place.line, bracket_fix));
  }
  if (!bracketed || !brackets_may_negate_) return;
  const std::string_view inside = text.substr(1, text.size() - 2);
  const bool decimal =
      table_->layout().delimiter == ';' && inside.find_first_not_of("0123456789,") == std::string_view::npos;
  brackets_may_negate_ = decimal || may_be_grouped(inside.substr(0, inside.find('.')), ',');
}

void TableDoubts::settle_brackets(Header& header) const {
  if (!bracketed_) return;
  if (brackets_may_negate_) {
    fail(first_cell_.place,
         fmt::format("{} may be a complex or a negative number; {}", excerpt(first_cell_.text), bracket_fix));
  }
  header.notes.push_back(fmt::format("Read pairs such as {} as complex numbers.", excerpt(first_cell_.text)));
}

void TableDoubts::observe_mark() {
  const std::string_view text = table_->cell();
  const auto* const mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark == text.end()) return;
  if (mark_ == 0) {
    mark_ = *mark;
    first_marked_ = witness();
  }
  if (*mark != mark_) {
    table_->fail(
        fmt::format("{} and {} on line {} mix points and commas; use one decimal mark and no thousands separators",
                    excerpt(text), excerpt(first_marked_.text), first_marked_.place.line));
  }
  mark_may_group_ = mark_may_group_ && may_be_grouped(text, mark_);
}

void TableDoubts::settle_mark(Header& header) const {
  // Semicolons go with decimal commas, and all other delimiters with points. The other mark has to prove itself.
  const char usual = table_->layout().delimiter == ';' ? ',' : '.';
  if (mark_ != 0 && mark_ != usual && mark_may_group_) {
    fail(first_marked_.place,
         fmt::format("the '{0}' in '{1}' may be a decimal mark or a thousands separator; write '{1}0' for the former, "
                     "or remove the separators",
                     mark_, first_marked_.text));
  }
  if (mark_ == ',') header.notes.push_back(fmt::format("Read decimal commas, as in {}.", excerpt(first_marked_.text)));
}

void TableDoubts::observe_comma_pair(Index col) {
  const TableLayout& layout = table_->layout();
  const std::string_view text = table_->cell();
  const std::string_view digits = col == 0 ? without_sign(text) : text.substr(0, text.find_first_of("eE"));
  comma_pairs_ = layout.delimiter == ',' && !layout.delimiter_declared && layout.width == 2 &&
                 layout.labels == Labels::none && layout.header_width != 2 && all_digits(digits);
  const bool odd = col == 0 ? text == "-0" : digits.size() > 1 && digits.front() == '0';
  if (comma_pairs_ && odd && !odd_integer_) odd_integer_ = witness();
}

void TableDoubts::settle_comma_pairs(Header& header) const {
  if (!comma_pairs_) return;
  constexpr std::string_view fix = "add the first line 'sep=;' for one column with decimal commas, or 'sep=,' for two";
  if (odd_integer_) {
    fail(odd_integer_->place, fmt::format("{} looks like half of a number; {}", excerpt(odd_integer_->text), fix));
  }
  if (table_->layout().header_width == 1) {
    fail({.line = table_->layout().first_line}, fmt::format("one name stands over pairs like 1,5; {}", fix));
  }
  header.notes.emplace_back(
      "Read two columns of whole numbers; for one with decimal commas, add the first line 'sep=;'.");
}

void TableDoubts::observe_counting(Index row, Index col) {
  const std::string_view text = table_->cell();
  if (row == 0 && col == 0) corner_ = parse_count(text).value_or(-1);
  const auto counts = [&](Index step) { return corner_ >= 0 && parse_count(text).value_or(-1) - corner_ == step; };
  if (row == 0 && row_counts_) row_counts_ = counts(col);
  if (col == 0 && column_counts_) column_counts_ = counts(row);
  if (row > 0 && row_counts_ && all_digits(without_sign(text))) integers_below_first_row_ = true;
}

void TableDoubts::settle_counting(Header& header) const {
  const TableLayout& layout = table_->layout();
  if (row_counts_ && header.rows > 1 && layout.header_width != layout.width) {
    // pandas numbers columns from 0, and writes no floating-point value as a bare integer.
    const bool stands_out = header.cols > 1 && !integers_below_first_row_;
    if (stands_out && corner_ == 0) {
      fail({.line = layout.first_line},
           "the row 0, 1, ... may be data or pandas' column numbers; start the line with # to skip it, or write its 0 "
           "as 0.0 to keep it");
    }
    if (stands_out || (corner_ == 0 && (header.cols > 1 || !integers_below_first_row_))) {
      header.notes.push_back(
          fmt::format("Read line {} as data; if it numbers the columns, start it with #.", layout.first_line));
    }
  }
  if (column_counts_ && corner_ <= 1 && header.rows > 2 && header.cols > 1 && layout.labels == Labels::none) {
    header.notes.emplace_back("Read column 1 as data; if it numbers the rows, put an empty cell over it in a header.");
  }
}

}  // namespace tegula::detail::formats
