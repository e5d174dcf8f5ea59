// The body of a Matrix Market file: one entry a line, of which a matrix with symmetry lists one triangle.
#include <fmt/format.h>

#include <vector>

#include "tiles/io/dense_stream.hpp"
#include "tiles/io/matrix_market/header.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/numbers.hpp"
#include "tiles/io/readers.hpp"
#include "tiles/io/text.hpp"

namespace tegula::detail::formats {
namespace {

/// Hands out the fields of each entry, and holds the body to the length that the header gives.
class Body {
 public:
  explicit Body(const std::filesystem::path& path) : lines_(path), header_(read_market_header(lines_)) {}

  [[nodiscard]] const MarketHeader& header() const { return header_; }
  [[noreturn]] void fail(std::string_view what) const { lines_.fail(what); }

  void start_entry() {
    const auto line = next_market_line(lines_);
    if (!line) fail(fmt::format("the file ends after {} of its {} entries", started_, header_.entries));
    line_ = rest_ = *line;
    ++started_;
  }

  /// Returns the index counted from zero.
  Index take_index(std::string_view axis, Index size) {
    const std::string_view field = take_field();
    const Index index = parse_count(field).value_or(0);
    if (index < 1 || index > size) fail(fmt::format("{} is not a {} index from 1 to {}", excerpt(field), axis, size));
    return index - 1;
  }

  /// Takes the rest of the line.
  template <Scalar T>
  T take_value() {
    const Real<T> real = header_.parts > 0 ? take_part<T>(real_) : 1;
    const Real<T> imaginary = header_.parts > 1 ? take_part<T>(imaginary_) : 0;
    // An array that was typed row by row would come out transposed if lines could hold several entries.
    if (!rest_.empty() && !trim_front(rest_).starts_with('%')) fail_field_count();
    return to_scalar<T>({real, imaginary});
  }

  /// Holds the value last taken to the symmetry. It goes by the text, since a small part may round to a float's zero.
  void check_diagonal() const {
    const auto is_zero = [](std::string_view part) { return parse_number<double>(part).value == 0.0; };
    if (header_.symmetry == Symmetry::skew && !(is_zero(real_) && is_zero(imaginary_))) {
      fail("a skew-symmetric matrix has a zero diagonal, but this entry is not zero");
    }
    if (header_.symmetry == Symmetry::hermitian && !is_zero(imaginary_)) {
      fail(fmt::format("a hermitian matrix has a real diagonal, but this entry has imaginary part {}",
                       excerpt(imaginary_)));
    }
  }

  void require_end() {
    if (next_market_line(lines_)) fail(fmt::format("more entries than the {} that the size line gives", started_));
  }

 private:
  [[noreturn]] void fail_field_count() const {
    const std::string_view value = header_.parts == 2 ? " REAL IMAGINARY" : " VALUE";
    const std::string form =
        fmt::format("{}{}", header_.coordinate ? "ROW COLUMN" : "", header_.parts > 0 ? value : "");
    fail(fmt::format("the banner calls for lines of the form '{}', found {}", trim(form), excerpt(line_)));
  }

  std::string_view take_field() {
    const std::string_view field = take_word(rest_);
    if (field.empty()) fail_field_count();
    return field;
  }

  /// Leaves the number's text in `field`.
  template <Scalar T>
  Real<T> take_part(std::string_view& field) {
    field = take_field();
    const auto number = parse_number<Real<T>>(field);
    if (contains(field, ',')) fail(fmt::format("{} has a comma; Matrix Market needs decimal points", excerpt(field)));
    if (!number.valid || number.complex) fail(fmt::format("{} is not a real number", excerpt(field)));
    if (number.overflows) fail(overflow_message(field, type_of<T>));
    return number.value.real();
  }

  LineReader lines_;
  MarketHeader header_;
  std::string_view line_;
  std::string_view rest_;
  // The parts of the value last taken, as written. Those that the file leaves out keep these.
  std::string_view real_ = "1";
  std::string_view imaginary_ = "0";
  Index started_ = 0;
};

/// The entry across the diagonal.
template <Scalar T>
T mirror(T value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew) return -value;
  return symmetry == Symmetry::hermitian ? to_scalar<T>(std::conj(value)) : value;
}

template <Scalar T>
void read_coordinates(Body& body, Sink<T>& sink) {
  const MarketHeader& header = body.header();
  bool seen_lower = false;
  bool seen_upper = false;
  for (Index entry = 0; entry < header.entries; ++entry) {
    body.start_entry();
    const Index i = body.take_index("row", header.matrix.rows);
    const Index j = body.take_index("column", header.matrix.cols);
    const T value = body.take_value<T>();
    sink.add(i, j, value);
    if (i == j) body.check_diagonal();
    if (i == j || header.symmetry == Symmetry::general) continue;
    // Either triangle is unambiguous. With both, mirroring would double the entries of a file that lists them all.
    (i > j ? seen_lower : seen_upper) = true;
    if (seen_lower && seen_upper) {
      body.fail("entries lie on both sides of the diagonal; list one triangle, or put 'general' in the banner");
    }
    sink.add(j, i, mirror(value, header.symmetry));
  }
}

template <Scalar T>
void read_general_array(Body& body, Sink<T>& sink) {
  DenseStream<T> stream(sink, body.header().matrix, Order::down_columns);
  for (Index entry = 0; entry < body.header().entries; ++entry) {
    body.start_entry();
    stream.push(body.take_value<T>());
  }
  stream.flush();
}

template <Scalar T>
void read_triangular_array(Body& body, Sink<T>& sink) {
  constexpr auto longest_run = static_cast<Index>(buffer_bytes / sizeof(T));
  const Index n = body.header().matrix.rows;
  const Symmetry symmetry = body.header().symmetry;
  std::vector<T> run;
  for (Index j = 0; j < n; ++j) {
    if (symmetry != Symmetry::skew) {
      body.start_entry();
      const T diagonal = body.take_value<T>();
      body.check_diagonal();
      sink.set(j, j, Order::down_columns, {&diagonal, 1});
    }
    for (Index i = j + 1; i < n; i += longest_run) {
      run.resize(static_cast<std::size_t>(std::min(longest_run, n - i)));
      for (T& value : run) {
        body.start_entry();
        value = body.take_value<T>();
      }
      sink.set(i, j, Order::down_columns, run);
      for (T& value : run) value = mirror(value, symmetry);
      sink.set(j, i, Order::along_rows, run);
    }
  }
}

}  // namespace

Header inspect_matrix_market(const std::filesystem::path& path, Index size) {
  const Body body(path);
  const MarketHeader& header = body.header();
  // Each number takes at least a digit and a separator.
  const Index least_entry_bytes = Index{2} * (header.parts + (header.coordinate ? 2 : 0));
  if (header.entries > size / least_entry_bytes) {
    body.fail(
        fmt::format("the size line promises {} entries, more than a file of {} bytes can hold", header.entries, size));
  }
  return header.matrix;
}

template <Scalar T>
void read_matrix_market(const std::filesystem::path& path, const Header& header, Sink<T>& sink) {
  Body body(path);
  if (!same_shape_and_type(body.header().matrix, header)) fail(path, file_changed);
  if (body.header().coordinate) {
    read_coordinates(body, sink);
  } else if (body.header().symmetry == Symmetry::general) {
    read_general_array(body, sink);
  } else {
    read_triangular_array(body, sink);
  }
  body.require_end();
}

template void read_matrix_market(const std::filesystem::path&, const Header&, Sink<float>&);
template void read_matrix_market(const std::filesystem::path&, const Header&, Sink<double>&);
template void read_matrix_market(const std::filesystem::path&, const Header&, Sink<std::complex<float>>&);
template void read_matrix_market(const std::filesystem::path&, const Header&, Sink<std::complex<double>>&);

}  // namespace tegula::detail::formats
