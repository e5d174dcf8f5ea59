#include "tiles/io/matrix_market/header.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/numbers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

/// The meaning of the next word of the banner.
template <class Meaning>
Meaning take_keyword(const LineReader& lines, std::string_view& banner,
                     std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  const std::string_view word = take_word(banner);
  std::string expected;
  for (const auto& [keyword, meaning] : choices) {
    if (equal_ignoring_case(word, keyword)) return meaning;
    expected += fmt::format("{}{}", expected.empty() ? "" : ", ", keyword);
  }
  lines.fail(
      fmt::format("the banner has {} where it needs one of: {}", word.empty() ? "nothing" : excerpt(word), expected));
}

MarketHeader read_banner(LineReader& lines) {
  auto line = lines.next();
  while (line && trim(*line).empty()) line = lines.next();
  std::string_view banner = line.value_or("");
  const std::string_view magic = take_word(banner);
  if (!equal_ignoring_case(magic, "%%MatrixMarket") && !equal_ignoring_case(magic, "%MatrixMarket")) {
    lines.fail(fmt::format("expected a banner such as '%%MatrixMarket matrix array real general', found {}",
                           excerpt(line.value_or(""))));
  }
  MarketHeader header;
  take_keyword<bool>(lines, banner, {{"matrix", true}});
  header.coordinate = take_keyword<bool>(lines, banner, {{"coordinate", true}, {"array", false}});
  header.parts = take_keyword<int>(
      lines, banner,
      {{"real", 1}, {"double", 1}, {"integer", 1}, {"unsigned-integer", 1}, {"complex", 2}, {"pattern", 0}});
  header.symmetry = take_keyword<Symmetry>(lines, banner,
                                           {{"general", Symmetry::general},
                                            {"symmetric", Symmetry::symmetric},
                                            {"skew-symmetric", Symmetry::skew},
                                            {"hermitian", Symmetry::hermitian}});
  if (!trim(banner).empty()) lines.fail(fmt::format("unexpected {} after the banner", excerpt(trim(banner))));
  if (header.parts == 0 && !header.coordinate) lines.fail("a pattern needs coordinate storage, not array");
  header.matrix.type = header.parts == 2 ? Type::c128 : Type::f64;
  return header;
}

Index array_entries(Index rows, Index cols, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return rows * cols;
  return rows * (symmetry == Symmetry::skew ? rows - 1 : rows + 1) / 2;
}

void read_sizes(LineReader& lines, MarketHeader& header) {
  const auto line = next_market_line(lines);
  if (!line) lines.fail("the file ends before its size line");
  std::string_view rest = *line;
  const auto rows = parse_count(take_word(rest));
  const auto cols = parse_count(take_word(rest));
  const auto listed = header.coordinate ? parse_count(take_word(rest)) : 0;
  if (!rows || !cols || !listed || !trim(rest).empty()) {
    lines.fail(fmt::format("expected the sizes 'ROWS COLUMNS{}' as whole numbers below 2^63, found {}",
                           header.coordinate ? " ENTRIES" : "", excerpt(*line)));
  }
  if (!shape_fits(*rows, *cols)) lines.fail(fmt::format("a {} x {} matrix is too large", *rows, *cols));
  if (header.symmetry != Symmetry::general && *rows != *cols) {
    lines.fail(fmt::format("a matrix with symmetry must be square, not {} x {}", *rows, *cols));
  }
  header.matrix.rows = *rows;
  header.matrix.cols = *cols;
  header.entries = header.coordinate ? *listed : array_entries(*rows, *cols, header.symmetry);
}

}  // namespace

MarketHeader read_market_header(LineReader& lines) {
  MarketHeader header = read_banner(lines);
  read_sizes(lines, header);
  return header;
}

std::optional<std::string_view> next_market_line(LineReader& lines) {
  while (const auto line = lines.next()) {
    const std::string_view text = trim(*line);
    if (!text.empty() && text.front() != '%') return text;
  }
  return std::nullopt;
}

}  // namespace tegula::detail::formats
