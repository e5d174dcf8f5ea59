// The lines of delimited text that hold something: not comments, empty rows or a spreadsheet's `sep=` line.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tiles/io/csv/octave_comments.hpp"
#include "tiles/io/format.hpp"
#include "tiles/io/line_reader.hpp"

namespace tegula::detail::formats {

/// Followed by "ROWS x COLUMNS", it gives the shape of a table that has no cells to show it.
inline constexpr std::string_view empty_table_comment = "# empty matrix:";

class TableLines {
 public:
  explicit TableLines(const std::filesystem::path& path) : reader_(path) {}

  /// Valid until the next call.
  std::optional<std::string_view> next();

  [[nodiscard]] const LineReader& reader() const { return reader_; }

  // What has been passed over so far.
  [[nodiscard]] Index comments() const { return comments_; }
  [[nodiscard]] Index empty_rows() const { return empty_rows_; }
  [[nodiscard]] std::optional<char> declared_delimiter() const { return declared_delimiter_; }
  [[nodiscard]] const std::optional<Header>& declared_empty() const { return declared_empty_; }

 private:
  void read_comment(std::string_view comment);

  LineReader reader_;
  OctaveComments octave_;
  bool started_ = false;
  Index comments_ = 0;
  Index empty_rows_ = 0;  ///< Those at the very start and end of the file are not counted.
  std::optional<char> declared_delimiter_;
  std::optional<Header> declared_empty_;
};

}  // namespace tegula::detail::formats
