#include "tiles/io/conversions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "tiles/io/extension.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

struct Conversion {
  std::string_view extensions;  ///< Separated by blanks.
  std::string_view advice;      ///< {0} is the file, and {1} is the file without its extension.
};

// SciPy reads only unsymmetric Harwell-Boeing files, so a symmetric one is passed to it as its stored triangle.
constexpr std::array<Conversion, 4> conversions{{
    {".npz",
     "NumPy's .npz archives are not read; extract an array, here arr_0, with: "
     R"sh(python3 -c "import numpy as n; n.save('{1}.npy', n.load('{0}')['arr_0'])")sh"},
    {".mat",
     "MATLAB's .mat files are not read; convert a variable, here A, with: "
     R"sh(python3 -c "import scipy.io as s; s.mmwrite('{1}.mtx', s.loadmat('{0}')['A'])")sh"},
    {".rb .hb .rua .rsa",
     "Rutherford-Boeing and Harwell-Boeing files are not read; convert a real square matrix with: "
     R"sh(python3 -c "import io, re, scipy.io as s; t, n = re.subn('(?i)\nrsa', '\nrua', open('{0}').read()); )sh"
     R"sh(s.mmwrite('{1}.mtx', s.hb_read(io.StringIO(t)), symmetry='symmetric' if n else 'general')")sh"},
    {".tar .tgz", "tar archives are not read; unpack the matrix with: tar -xf '{0}'"},
}};

bool lists(std::string_view words, std::string_view wanted) {
  for (auto word = take_word(words); !word.empty(); word = take_word(words)) {
    if (word == wanted) return true;
  }
  return false;
}

/// Whether the name means itself within the quotes of both a shell and Python.
bool needs_no_escapes(std::string_view name) {
  return std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || contains("/._+- ", c); });
}

}  // namespace

void refuse_convertible(const std::filesystem::path& path) {
  const std::string extension = format_extension(path);
  for (const auto& [extensions, advice] : conversions) {
    if (!lists(extensions, extension)) continue;
    // tar decompresses by itself. The other commands name the file that gunzip leaves.
    const bool gunzip = has_gzip_name(path) && extension != ".tar";
    std::filesystem::path file = gunzip ? without_gzip_suffix(path) : path;
    if (!needs_no_escapes(file.native())) file = "FILE" + extension;
    const std::string stem = std::filesystem::path(file).replace_extension().string();
    fail(path, fmt::format(fmt::runtime(advice), file.string(), stem) + (gunzip ? " (after gunzip)" : ""));
  }
}

}  // namespace tegula::detail::formats
