#include "tiles/io/csv/cells.hpp"

#include <algorithm>
#include <array>

#include "tiles/io/numbers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

constexpr auto npos = std::string_view::npos;

bool marks_missing_value(std::string_view text) {
  constexpr std::array marks{"na", "n/a", "n.a.", "<na>", "null", "none", "missing",
                             "?",  "-",   "--",   ".",    "true", "false"};
  return starts_with_formula_error(text) ||
         std::ranges::any_of(marks, [text](const char* mark) { return equal_ignoring_case(text, mark); });
}

/// 2024-01-31, 31/1/24, 31-Jan-2024, 31.01.2024, 2024-01, 2024Q1 or 12:30, and whatever follows it.
bool is_date_or_time(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789");
  if (end == 0 || end == npos || end + 1 == text.size()) return false;
  const char separator = text[end];
  if (separator == ':' || (end == 4 && (separator == '-' || separator == 'Q'))) return true;
  if (std::ranges::count(text, separator) < 2) return false;
  // In 1.234.567 the points group digits.
  return separator == '-' || separator == '/' || (separator == '.' && end <= 2 && text.find('.', end + 1) <= end + 3);
}

/// As in "2024 results", but not "12 kg".
bool has_later_word(std::string_view text) {
  take_word(text);
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
    if (std::ranges::count_if(word, is_letter) > 3) return true;
  }
  return false;
}

/// U+FF10 to U+FF19, which East Asian keyboards type.
bool starts_with_wide_digit(std::string_view text) {
  return text.substr(0, 3) >= "\xEF\xBC\x90" && text.substr(0, 3) <= "\xEF\xBC\x99";
}

bool resembles_number(std::string_view text) {
  if (starts_with_wide_digit(text.substr(text.starts_with('-') ? 1 : 0))) return true;
  const std::size_t digit = text.find_first_of("0123456789");
  if (digit == npos || is_date_or_time(text) || has_later_word(text)) return false;
  // Letters that pass for digits.
  if (contains(text, '.') && text.find_first_not_of("0123456789+-.OolI") == npos) return true;
  // Signs, brackets and currency symbols may come first, but [,1] and [1,] are how R names columns and rows.
  const std::string_view prefix = text.substr(0, digit);
  return prefix.size() <= 4 && std::ranges::none_of(prefix, is_letter) && !prefix.starts_with("[,") &&
         !text.ends_with(",]");
}

/// The length of the bracketed text at the front, with both brackets, or 0.
std::size_t bracketed_length(std::string_view text) {
  if (!text.starts_with('(')) return 0;
  const std::size_t close = text.find_first_of("()", 1);
  return close != npos && text[close] == ')' ? close + 1 : 0;
}

/// The length of the cell at the front of text that blanks delimit. It has at least `kept` characters.
std::size_t length_between_blanks(std::string_view text, std::size_t kept) {
  std::size_t end = kept;
  while (end < text.size() && !is_blank(text[end])) ++end;
  // Julia and MATLAB put blanks around the sign of an imaginary part.
  std::string_view rest = trim_front(text.substr(end));
  if (rest.size() < 2 || (rest[0] != '+' && rest[0] != '-') || !is_blank(rest[1])) return end;
  rest.remove_prefix(1);
  take_word(rest);
  const std::size_t joined = text.size() - rest.size();
  return parse_number<double>(text.substr(0, joined)).valid ? joined : end;
}

}  // namespace

/// The length of the quoted text at the front, with both quotes, or 0. A quote inside it is doubled.
std::size_t Cells::quoted_length() const {
  if (!rest_.starts_with('"')) return 0;
  std::size_t close = rest_.find('"', 1);
  while (close != npos && rest_.substr(close).starts_with("\"\"")) close = rest_.find('"', close + 2);
  return close == npos ? 0 : close + 1;
}

std::optional<Cell> Cells::next() {
  while (!rest_.empty() && is_blank(rest_.front()) && (delimiter_ != '\t' || rest_.front() == ' ')) {
    rest_.remove_prefix(1);
  }
  if (done_ || (rest_.empty() && delimiter_ == blanks)) return std::nullopt;

  const std::size_t quoted = quoted_length();
  const std::size_t kept = std::max(quoted, bracketed_length(rest_));
  const std::size_t end =
      delimiter_ == blanks ? length_between_blanks(rest_, kept) : std::min(rest_.find(delimiter_, kept), rest_.size());
  const std::string_view text = trim(rest_.substr(0, end));
  done_ = end == rest_.size();
  rest_.remove_prefix(done_ ? end : end + 1);
  if (quoted > 0 && quoted == text.size()) return Cell{.text = trim(text.substr(1, quoted - 2)), .quoted = true};
  return Cell{.text = text};
}

CellKind classify(std::string_view text) {
  if (text.empty()) return CellKind::empty;
  if (parse_number<double>(text).valid) return CellKind::number;
  return marks_missing_value(text) || resembles_number(text) ? CellKind::damaged : CellKind::name;
}

bool starts_with_formula_error(std::string_view text) {
  if (!consume(text, "#")) return false;
  // The names vary with the language, but are in capitals, and all but "not available" end in a mark.
  const std::string_view name = text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0"));
  return name == "N/A" || name == "NV" || (!name.empty() && text.find_first_of("!?") == name.size());
}

}  // namespace tegula::detail::formats
