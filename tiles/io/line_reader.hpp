// The lines of a text file, one at a time.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "tiles/io/input_file.hpp"

namespace tegula::detail::formats {

/// Lines end in LF, CRLF or CR. A UTF-8 byte-order mark is dropped; UTF-16 and binary files are refused.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// The next line without its ending, valid until the next call.
  std::optional<std::string_view> next();

  /// The number of the line last returned, from 1.
  [[nodiscard]] Index number() const { return number_; }
  [[nodiscard]] const InputFile& file() const { return file_; }

  /// Throws `FileError` for the line last returned.
  [[noreturn]] void fail(std::string_view what, Index column = 0) const;

 private:
  /// Moves the unread bytes to the front, and reads more behind them.
  void refill();
  [[nodiscard]] std::size_t find_line_end();

  InputFile file_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::size_t next_lf_ = 0;  ///< `unread_` has no LF before this offset, which keeps files of CR lines linear.
  bool exhausted_ = false;
  Index number_ = 0;
};

}  // namespace tegula::detail::formats
