// Octave's text format declares each variable in comments: "# name: A", and "# type: matrix" on the next line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tiles/io/line_reader.hpp"

namespace tegula::detail::formats {

/// Only one full matrix or scalar lies below such comments as a table. Anything else would be misread, and is refused.
class OctaveComments {
 public:
  /// Takes the comment that `reader` returned last.
  void observe(std::string_view comment, const LineReader& reader);

 private:
  void declare(std::string_view type, const LineReader& reader);

  std::string name_;
  Index name_line_ = -1;
  std::optional<std::string> variable_;  ///< The name of the one that has been declared.
  Index type_line_ = -1;
};

}  // namespace tegula::detail::formats
