// Whatever is in doubt counts as data. A wrong guess then ends in an error at that cell, never in a lost row or column.
#include "tiles/io/csv/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "tiles/io/csv/table_lines.hpp"
#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/numbers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

struct Line {
  Index number = 0;
  std::string text;
};

/// What a line holds when it is split at some delimiter.
struct Profile {
  const Line* line = nullptr;
  Index cells = 0;
  Index width = 0;  ///< Cells up to the last that is not empty.
  Index numbers = 0;
  Index damaged = 0;
  Index names = 0;
  Index quoted = 0;
  Index strings = 0;       ///< Quoted cells, but for numbers with a comma, which a spreadsheet has to quote.
  Index bare_numbers = 0;  ///< Numbers without quotes.
  Cell first;
  CellKind first_kind = CellKind::empty;
  std::optional<Index> counts_from;  ///< Set if the numbers are k, k + 1, and so on.
};

std::vector<Line> take_sample(TableLines& lines) {
  constexpr std::size_t fewest_lines = 3;  // A header and two rows.
  std::vector<Line> sample;
  std::size_t bytes = 0;
  while (sample.size() < sample_lines && (bytes < sample_bytes || sample.size() < fewest_lines)) {
    const auto text = lines.next();
    if (!text) break;
    sample.push_back({.number = lines.reader().number(), .text = std::string(*text)});
    bytes += text->size();
  }
  return sample;
}

bool is_string(const Cell& cell, CellKind kind) {
  return cell.quoted && kind != CellKind::empty && (kind != CellKind::number || !contains(cell.text, ','));
}

Profile profile(const Line& line, char delimiter) {
  Profile result;
  result.line = &line;
  Cells cells(line.text, delimiter);
  while (const auto cell = cells.next()) {
    const CellKind kind = classify(cell->text);
    if (++result.cells == 1) {
      result.first = *cell;
      result.first_kind = kind;
    }
    if (kind != CellKind::empty) result.width = result.cells;
    if (cell->quoted) ++result.quoted;
    if (is_string(*cell, kind)) ++result.strings;
    if (!cell->quoted && kind == CellKind::number) ++result.bare_numbers;
    if (kind == CellKind::damaged) ++result.damaged;
    if (kind == CellKind::name) ++result.names;
    if (kind != CellKind::number) continue;
    const auto count = parse_count(cell->text);
    if (result.numbers == 0) result.counts_from = count;
    if (!count || result.counts_from != *count - result.numbers) result.counts_from.reset();
    ++result.numbers;
  }
  return result;
}

/// The delimiter that yields the most numbers and the least else. Ties go to the one that is rarer inside a cell.
char choose_delimiter(std::span<const Line> sample) {
  char best = blanks;
  Index best_score = 0;
  for (const char delimiter : {';', '\t', '|', ',', blanks}) {
    Index score = 0;
    for (const Line& line : sample) {
      if (!contains(line.text, delimiter) && delimiter != blanks) continue;
      const Profile split = profile(line, delimiter);
      if (split.cells > 1) score += std::max<Index>(0, (2 * split.numbers) - split.damaged - split.names);
    }
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  // A comma or a semicolon among cells that hold no number at all still separates them, as messages should show.
  if (best_score == 0 && contains(sample.back().text, ';')) return ';';
  return best_score == 0 && contains(sample.back().text, ',') && !contains(sample.back().text, '"') ? ',' : best;
}

bool all_numbers(const Profile& line) { return line.numbers > 0 && line.numbers == line.width; }

/// Apart from a label, at least half of it is numbers, or was meant to be. A lone empty cell is a missing number.
bool looks_like_row(const Profile& line) {
  const Index numeric = line.numbers + line.damaged;
  const Index names = line.names - (line.first_kind == CellKind::name ? 1 : 0);
  return line.width == 0 || line.first_kind == CellKind::number || (numeric > 0 && numeric >= names);
}

/// Whether a line of numbers heads an index column, as pandas' `,0,1,2` does, rather than lacking its first entry.
bool numbers_the_columns(const Profile& line, const Profile& row) {
  // The row may end in missing values.
  const Index width = std::clamp(line.width, row.width, row.cells);
  const bool empty_corner = line.first_kind == CellKind::empty && line.width == width;
  if (empty_corner && row.first_kind == CellKind::name) return true;
  if (line.numbers != width - 1 || line.names + line.damaged > 0 || !line.counts_from) return false;
  const auto index = parse_count(row.first.text);
  // Blanks cannot show an empty corner, except as an indent.
  if (!empty_corner)
    return is_blank(line.line->text.front()) && all_numbers(line) && line.counts_from == 0 && index == 0;
  if (line.counts_from == 0) return index == 0 || (index && line.numbers > 1);
  return line.counts_from == 1 && index == 1 && line.numbers > 1;
}

/// Whether the line above a row is more likely a spoilt row than a header: it is as wide, and has a number in it.
bool is_spoilt_row(const Profile& line, const Profile& row) {
  if (line.width != row.width) return false;
  if (line.width > 1) return line.numbers > 0;
  // A single cell has no neighbours to give it away, so look for a stray character before a decimal, as in x1.5.
  const std::string_view rest = line.first.text.substr(1);
  return contains(rest, '.') && classify(rest) == CellKind::number;
}

/// Whether a line is a header by its quotes alone. R quotes every name, even one like "10", and no number.
bool is_quoted_header(std::span<const Profile> lines, std::size_t at) {
  const Profile& line = lines[at];
  if (line.strings == 0 || line.strings != line.width - (line.first_kind == CellKind::empty ? 1 : 0)) return false;
  const auto quotes_only_label = [](const Profile& row) {
    return row.strings == (row.width > 1 && is_string(row.first, row.first_kind) ? 1 : 0);
  };
  const std::span<const Profile> rows = lines.subspan(at + 1);
  return std::ranges::all_of(rows, quotes_only_label) &&
         std::ranges::any_of(rows, [](const Profile& row) { return row.bare_numbers > 0; });
}

/// The position of the first row among the lines, or their count if there is none.
std::size_t find_first_row(std::span<const Profile> lines) {
  const auto position = [lines](auto predicate) {
    return static_cast<std::size_t>(std::ranges::find_if(lines, predicate) - lines.begin());
  };
  // Column names right above the first line of pure numbers settle it, whatever figures the text above them quotes.
  if (const std::size_t pure = position(all_numbers); pure > 0 && pure < lines.size()) {
    const Profile& above = lines[pure - 1];
    if (above.numbers + above.damaged == 0 && lines[pure].width > 1 && above.width >= lines[pure].width) return pure;
  }
  const std::size_t first = position(looks_like_row);
  if (first == lines.size()) return first;
  const Profile& line = lines[first];
  const bool has_header = first > 0 && lines[first - 1].width >= line.width;
  if (!has_header && is_quoted_header(lines, first)) return first + 1;
  if (first + 1 < lines.size()) {
    const Profile& next = lines[first + 1];
    const bool short_title = line.first_kind == CellKind::name && all_numbers(next) && line.width < next.width;
    if (short_title || numbers_the_columns(line, next)) return first + 1;
  }
  return first > 0 && is_spoilt_row(lines[first - 1], line) && !is_quoted_header(lines, first - 1) ? first - 1 : first;
}

/// pandas and R leave the index column unnamed; pandas calls it "Unnamed: 0" once it has read such a file back.
bool declares_index(const Profile& header, const Profile& row) {
  if (header.width == row.width - 1 && header.first.text == "V1") return true;
  if (header.numbers > 0) return numbers_the_columns(header, row);
  const bool unnamed = header.first_kind == CellKind::empty || header.first.text == "Unnamed: 0";
  return unnamed && header.width == row.width && header.names + header.damaged >= row.width - 1;
}

/// The same for a header in quotes, whose names may be any numbers.
bool leaves_labels_unnamed(const Profile& header, std::span<const Profile> rows) {
  if (header.first_kind == CellKind::empty) return header.width == rows.front().width;
  return header.width == rows.front().width - 1 &&
         std::ranges::all_of(rows, [](const Profile& row) { return is_string(row.first, row.first_kind); });
}

Labels find_labels(std::span<const Profile> lines, std::size_t first) {
  const Profile& row = lines[first];
  if (row.width < 2) return Labels::none;
  if (first > 0 && declares_index(lines[first - 1], row)) return Labels::declared;
  if (first > 0 && is_quoted_header(lines, first - 1) && leaves_labels_unnamed(lines[first - 1], lines.subspan(first)))
    return Labels::declared;
  // R quotes row names, and never numbers.
  if (row.first.quoted && row.quoted == 1 && all_digits(row.first.text)) return Labels::declared;
  const bool margin =
      row.first_kind == CellKind::empty && first + 1 < lines.size() && lines[first + 1].first_kind == CellKind::empty;
  return margin || row.first_kind == CellKind::name ? Labels::names : Labels::none;
}

std::string describe_skipped(std::span<const Line> skipped) {
  if (skipped.size() == 1) {
    return fmt::format("Skipped line {} as a header: {}.", skipped.front().number, excerpt(skipped.front().text));
  }
  return fmt::format("Skipped lines {} to {} as titles and headers, the last being {}.", skipped.front().number,
                     skipped.back().number, excerpt(skipped.back().text));
}

}  // namespace

TableLayout infer_layout(const std::filesystem::path& path) {
  TableLines source(path);
  const std::vector<Line> sample = take_sample(source);
  TableLayout layout;
  if (sample.empty()) {
    const std::optional<Header>& empty = source.declared_empty();
    if (!empty) fail(path, "the file holds no numbers, only blank lines and comments");
    layout.known = *empty;
    return layout;
  }

  const std::optional<char> declared = source.declared_delimiter();
  layout.delimiter_declared = declared.has_value();
  layout.delimiter = declared ? *declared : choose_delimiter(sample);
  std::vector<Profile> lines;
  lines.reserve(sample.size());
  for (const Line& line : sample) lines.push_back(profile(line, layout.delimiter));

  const std::size_t first = find_first_row(lines);
  if (first == lines.size()) {
    fail(path, fmt::format("no row of numbers was found up to this line, which is {}", excerpt(sample.back().text)),
         {.line = sample.back().number});
  }
  const Profile& row = lines[first];
  layout.first_line = sample[first].number;
  layout.width = std::max<Index>(row.width, 1);
  layout.labels = find_labels(lines, first);
  layout.first_cell = row.first.text;
  layout.first_row_ends_empty = row.cells > row.width;
  if (first > 0) {
    layout.header_width = lines[first - 1].width;
    // Empty cells under a column's name are missing values, not trailing delimiters.
    if (layout.header_width <= row.cells) layout.width = std::max(layout.width, layout.header_width);
    layout.known.notes.push_back(describe_skipped(std::span(sample).first(first)));
  }
  if (layout.labels != Labels::none) {
    layout.known.notes.push_back(
        fmt::format("Skipped column 1 as row labels, the first being {}.", excerpt(row.first.text)));
  }
  return layout;
}

}  // namespace tegula::detail::formats
