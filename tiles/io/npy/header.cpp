#include "tiles/io/npy/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>
#include <vector>

#include "tiles/io/limits.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/numbers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

std::string read_header_bytes(InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes) != count) fail(file.path(), "the file ends inside its .npy header");
  return bytes;
}

/// Returns the dictionary's text, and the number of bytes up to its end.
std::pair<std::string, Index> read_dictionary(InputFile& file) {
  std::string start(magic.size(), '\0');
  file.read(start);
  if (start.starts_with("PK")) fail(file.path(), "this is a .npz archive; save the one array with numpy.save");
  if (start != magic) fail(file.path(), "this is not a .npy file: it does not start with \\x93NUMPY");
  const int version = static_cast<unsigned char>(read_header_bytes(file, 2).front());
  if (version < 1 || version > 3) fail(file.path(), fmt::format("unknown .npy version {}; 1 to 3 are read", version));

  const std::string little_endian = read_header_bytes(file, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < little_endian.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(little_endian[i])} << (8 * i);
  }
  if (length > max_npy_header_bytes) {
    fail(file.path(), fmt::format("the .npy header claims {} bytes; the limit is {}", length, max_npy_header_bytes));
  }
  const auto header_bytes = static_cast<Index>(magic.size() + 2 + little_endian.size() + length);
  return {read_header_bytes(file, length), header_bytes};
}

/// The text from a key's value on. The dictionary has no spaces, and single quotes only.
std::string_view value_of(const fs::path& path, std::string_view dictionary, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const std::size_t at = dictionary.find(label);
  if (at == std::string_view::npos) fail(path, fmt::format("the .npy header has no '{}'", key));
  return dictionary.substr(at + label.size());
}

Dtype parse_dtype(const fs::path& path, std::string_view text) {
  if (!consume(text, "'")) fail(path, "structured arrays are not supported; save a plain array of numbers");
  const std::string_view descr = text.substr(0, text.find('\''));
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const std::string_view code = descr.substr(has_order ? 1 : 0);
  if (code.starts_with('O')) fail(path, "object arrays are not supported; save array.astype(float)");

  Dtype dtype;
  const auto bytes = static_cast<std::size_t>(parse_count(code.substr(code.empty() ? 0 : 1)).value_or(0));
  dtype.number_bytes = bytes;
  dtype.swapped = descr.find_first_of("<>") == 0 && descr.front() != native_order;
  if (code == "b1") {
    dtype.kind = Dtype::Kind::boolean;
  } else if (code.find_first_of("iu") == 0 && std::has_single_bit(bytes) && bytes <= 8) {
    dtype.kind = code.front() == 'i' ? Dtype::Kind::signed_integer : Dtype::Kind::unsigned_integer;
  } else if (code == "c8" || code == "c16") {
    dtype.parts = 2;
    dtype.number_bytes = bytes / 2;
  } else if (code != "f2" && code != "f4" && code != "f8") {
    fail(path, fmt::format("dtype {} is not supported; save the array as float64 or complex128", excerpt(descr)));
  }
  return dtype;
}

Order parse_order(const fs::path& path, std::string_view text) {
  if (text.starts_with("True")) return Order::down_columns;
  if (!text.starts_with("False")) fail(path, "'fortran_order' in the .npy header is neither True nor False");
  return Order::along_rows;
}

std::vector<Index> parse_shape(const fs::path& path, std::string_view text) {
  if (!consume(text, "(") || !contains(text, ')')) fail(path, "'shape' in the .npy header is not a tuple");
  text = text.substr(0, text.find(')'));
  std::vector<Index> shape;
  while (!text.empty()) {
    std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    if (item.ends_with('L')) item.remove_suffix(1);  // Python 2's long integers.
    const auto size = parse_count(item);
    if (!size) fail(path, fmt::format("{} in the shape is not a whole number below 2^63", excerpt(item)));
    shape.push_back(*size);
  }
  return shape;
}

Type natural_type(const Dtype& dtype) {
  const bool single = dtype.kind == Dtype::Kind::floating && dtype.number_bytes <= sizeof(float);
  if (dtype.parts == 2) return single ? Type::c64 : Type::c128;
  return single ? Type::f32 : Type::f64;
}

std::string describe_shape(const Header& matrix) {
  return fmt::format("{}{} x {}", matrix.count ? fmt::format("{} x ", *matrix.count) : "", matrix.rows, matrix.cols);
}

std::string_view dtype_code(Type type) {
  if (type == Type::f32) return "f4";
  if (type == Type::f64) return "f8";
  return type == Type::c64 ? "c8" : "c16";
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const fs::path& path = file.path();
  auto [dictionary, header_bytes] = read_dictionary(file);
  std::erase_if(dictionary, is_blank);
  std::ranges::replace(dictionary, '"', '\'');

  NpyHeader header;
  header.bytes = header_bytes;
  header.dtype = parse_dtype(path, value_of(path, dictionary, "descr"));
  header.order = parse_order(path, value_of(path, dictionary, "fortran_order"));
  const std::vector<Index> shape = parse_shape(path, value_of(path, dictionary, "shape"));
  if (shape.size() > 3) {
    fail(path, fmt::format("the array has {} dimensions; a matrix has 1 or 2, and a batch has 3", shape.size()));
  }
  Header& matrix = header.matrix;
  if (shape.size() == 3) matrix.count = shape.front();
  matrix.row_major = matrix.count && header.order == Order::along_rows;
  matrix.rows = shape.empty() ? 1 : shape[matrix.count ? 1 : 0];
  matrix.cols = shape.size() >= 2 ? shape.back() : 1;
  matrix.vector = shape.size() == 1;
  matrix.type = natural_type(header.dtype);
  if (!shape_fits(matrix.rows, matrix.cols) || !shape_fits(matrix.rows * matrix.cols, matrix.count.value_or(1)))
    fail(path, fmt::format("a {} {} is too large", describe_shape(matrix), matrix.count ? "batch" : "matrix"));
  return header;
}

void check_npy_size(const fs::path& path, NpyHeader& header, Index size) {
  Header& matrix = header.matrix;
  const Index data_bytes = size - header.bytes;
  const Index needed = matrix.rows * matrix.cols * matrix.count.value_or(1) *
                       static_cast<Index>(header.dtype.parts * header.dtype.number_bytes);
  if (needed > data_bytes) {
    fail(path, fmt::format("the header promises {} entries in {} bytes, but only {} follow it", describe_shape(matrix),
                           needed, data_bytes));
  }
  if (needed < data_bytes)
    matrix.notes.push_back(fmt::format("Skipped {} bytes after the array.", data_bytes - needed));
}

std::string format_npy_header(const Header& matrix) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_bytes = magic.size() + 4;
  std::string shape = fmt::format("({}, {})", matrix.rows, matrix.cols);
  if (matrix.vector) shape = fmt::format("({},)", matrix.rows * matrix.cols);
  if (matrix.count) shape.insert(1, fmt::format("{}, ", *matrix.count));
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}", native_order,
                                       dtype_code(matrix.type), matrix.count ? "False" : "True", shape);
  dictionary.append(alignment - 1 - ((prefix_bytes + dictionary.size()) % alignment), ' ');
  dictionary += '\n';
  // Version 1.0, then the length, which is under 256.
  return std::string(magic) + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary;
}

}  // namespace tegula::detail::formats
