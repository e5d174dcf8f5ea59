// The numbers of delimited text, row by row. Labels are checked and dropped, and every row has the same length.
#pragma once

#include <filesystem>
#include <string_view>

#include "tiles/io/csv/cells.hpp"
#include "tiles/io/csv/table_layout.hpp"
#include "tiles/io/csv/table_lines.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/numbers.hpp"

namespace tegula::detail::formats {

class TableRows {
 public:
  explicit TableRows(const std::filesystem::path& path) : layout_(infer_layout(path)), lines_(path) {}

  [[nodiscard]] const TableLayout& layout() const { return layout_; }
  [[nodiscard]] const TableLines& lines() const { return lines_; }
  [[nodiscard]] Index cols() const { return layout_.width - (layout_.labels == Labels::none ? 0 : 1); }

  /// Moves to the next row, if there is one. Exactly `cols()` numbers are to be taken from each.
  bool next_row();

  template <Scalar T>
  Number<Real<T>> take_number() {
    take_cell();
    const auto number = parse_number<Real<T>>(cell_);
    if (!number.valid) fail_not_a_number();
    if (number.overflows) fail(overflow_message(cell_, type_of<T>));
    return number;
  }

  // The cell last taken.
  [[nodiscard]] std::string_view cell() const { return cell_; }
  [[nodiscard]] Place place() const { return {.line = lines_.reader().number(), .column = column_}; }
  [[noreturn]] void fail(std::string_view what) const { lines_.reader().fail(what, column_); }

 private:
  void take_cell();
  void take_label();
  void require_row_end();
  [[noreturn]] void fail_ragged(Index width) const;
  [[noreturn]] void fail_not_a_number() const;

  TableLayout layout_;
  TableLines lines_;
  Cells cells_;
  std::string_view cell_;
  Index column_ = 0;
};

}  // namespace tegula::detail::formats
