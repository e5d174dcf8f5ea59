#include "tiles/io/line_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {

LineReader::LineReader(const std::filesystem::path& path) : file_(path), buffer_(buffer_bytes) {
  refill();
  if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")) {
    fail("the text is UTF-16 or UTF-32; save it as UTF-8");
  }
  if (contains(unread_, '\0')) fail("the file holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text");
  consume(unread_, "\xEF\xBB\xBF");
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = find_line_end();
  // One byte past the line's end must be in view, to tell CR from CRLF.
  while (end + 1 >= unread_.size() && !exhausted_) {
    refill();
    end = find_line_end();
  }
  if (unread_.empty()) return std::nullopt;
  const std::string_view line = unread_.substr(0, end);
  const std::size_t used = std::min(unread_.size(), end + (unread_.substr(end).starts_with("\r\n") ? 2 : 1));
  unread_.remove_prefix(used);
  next_lf_ -= std::min(next_lf_, used);
  ++number_;
  return line;
}

void LineReader::fail(std::string_view what, Index column) const {
  formats::fail(file_.path(), what, {.line = number_, .column = column});
}

std::size_t LineReader::find_line_end() {
  next_lf_ = std::min(unread_.find('\n', next_lf_), unread_.size());
  return std::min(unread_.substr(0, next_lf_).find('\r'), next_lf_);
}

void LineReader::refill() {
  constexpr std::size_t largest_buffer = max_line_bytes + 2;  // With a CRLF.
  const std::size_t kept = unread_.size();
  if (kept == largest_buffer) {
    formats::fail(file_.path(), fmt::format("the line is longer than {} MiB; use .npy", max_line_bytes >> 20U),
                  {.line = number_ + 1});
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept < max_line_bytes ? 2 * kept : largest_buffer);
  const std::size_t filled = kept + file_.read(std::span(buffer_).subspan(kept));
  exhausted_ = filled < buffer_.size();
  unread_ = {buffer_.data(), filled};
}

}  // namespace tegula::detail::formats
