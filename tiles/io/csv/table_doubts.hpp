// Tables that parse, but may mean something else. Only the whole file can settle these.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tiles/io/csv/table_rows.hpp"
#include "tiles/io/messages.hpp"

namespace tegula::detail::formats {

/// Sees every number of a table, and then refuses an ambiguous table or notes what was assumed.
class TableDoubts {
 public:
  explicit TableDoubts(const TableRows& table) : table_(&table) {}

  /// Looks at the cell last taken, which is entry (row, col), and has the form `(a,b)` if it is `bracketed`.
  void observe(Index row, Index col, bool bracketed);

  /// Throws `FileError` if two readings are about as likely, and otherwise adds its notes to the header.
  void settle(Header& header) const;

 private:
  struct Witness {
    Place place;
    std::string text;
  };

  [[nodiscard]] Witness witness() const { return {.place = table_->place(), .text = std::string(table_->cell())}; }
  [[noreturn]] void fail(Place place, std::string_view what) const;

  void observe_brackets(Index row, Index col, bool bracketed);
  void observe_mark();
  void observe_comma_pair(Index col);
  void observe_counting(Index row, Index col);
  void settle_brackets(Header& header) const;
  void settle_mark(Header& header) const;
  void settle_comma_pairs(Header& header) const;
  void settle_counting(Header& header) const;

  const TableRows* table_;

  // Is (1,234) a complex number, or an accountant's negative?
  Witness first_cell_;
  bool bracketed_ = false;
  bool brackets_may_negate_ = true;

  // Is the mark in 1,234 or 1.234 a decimal one?
  char mark_ = 0;
  Witness first_marked_;
  bool mark_may_group_ = true;

  // Is a file of lines like 1,5 two columns or one?
  bool comma_pairs_ = true;
  std::optional<Witness> odd_integer_;  ///< Natural as half of a decimal, but not alone: the ends of -0,05.

  // Are 0, 1, 2 along the first row or column data, or numbering?
  Index corner_ = 0;
  bool row_counts_ = true;
  bool column_counts_ = true;
  bool integers_below_first_row_ = false;
};

}  // namespace tegula::detail::formats
