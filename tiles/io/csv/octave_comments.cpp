#include "tiles/io/csv/octave_comments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tiles/io/messages.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

/// Other programs may have a "type" among their comments too, so only the endings of Octave's own names count.
bool is_octave_type(std::string_view type) {
  constexpr std::array endings{"matrix", "scalar", "bool", "range", "string", "cell", "struct"};
  return std::ranges::any_of(endings, [type](const char* ending) { return type.ends_with(ending); });
}

bool is_saved_as_table(std::string_view type) {
  for (const char* qualifier : {"global ", "float ", "complex "}) consume(type, qualifier);
  return type == "matrix" || type == "bool" || type.ends_with("scalar");
}

[[noreturn]] void refuse_octave(const LineReader& reader, std::string_view what) {
  reader.fail(
      fmt::format("this is Octave's text format, {}; save one matrix A plainly with "
                  "dlmwrite('a.csv', full(A), 'precision', 17)",
                  what));
}

}  // namespace

void OctaveComments::observe(std::string_view comment, const LineReader& reader) {
  if (consume(comment, "# name: ")) {
    name_ = excerpt(comment);
    name_line_ = reader.number();
  } else if (reader.number() == name_line_ + 1 && consume(comment, "# type: ") && is_octave_type(comment)) {
    declare(comment, reader);
  } else if (reader.number() == type_line_ + 1 && comment.starts_with("# ndims: ")) {
    refuse_octave(reader, fmt::format("which lists {} as an N-dimensional array", name_));
  }
}

void OctaveComments::declare(std::string_view type, const LineReader& reader) {
  if (variable_)
    refuse_octave(reader, fmt::format("with two matrices or other variables, {} and {}", *variable_, name_));
  if (!is_saved_as_table(type)) {
    refuse_octave(reader, fmt::format("in which the {} {} is not a table of its entries", excerpt(type), name_));
  }
  variable_ = name_;
  type_line_ = reader.number();
}

}  // namespace tegula::detail::formats
