// Delimited text does not state its shape or type, so inspecting it is a full pass, and reading it is a second one.
#include <fmt/format.h>

#include "tiles/io/csv/table_doubts.hpp"
#include "tiles/io/csv/table_rows.hpp"
#include "tiles/io/dense_stream.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/readers.hpp"

namespace tegula::detail::formats {
namespace {

void note_skipped(Header& header, Index count, std::string_view what) {
  if (count > 0) header.notes.push_back(fmt::format("Skipped {} {}{}.", count, what, count == 1 ? "" : "s"));
}

}  // namespace

Header inspect_table(const std::filesystem::path& path) {
  TableRows table(path);
  Header header = table.layout().known;
  if (table.layout().first_line == 0) return header;

  header.cols = table.cols();
  TableDoubts doubts(table);
  for (; table.next_row(); ++header.rows) {
    for (Index col = 0; col < header.cols; ++col) {
      const auto number = table.take_number<double>();
      if (number.complex) header.type = Type::c128;
      doubts.observe(header.rows, col, number.pair);
    }
  }
  doubts.settle(header);
  note_skipped(header, table.lines().comments(), "comment line");
  note_skipped(header, table.lines().empty_rows(), "empty row");
  return header;
}

template <Scalar T>
void read_table(const std::filesystem::path& path, const Header& header, Sink<T>& sink) {
  if (header.rows == 0 || header.cols == 0) return;
  TableRows table(path);
  if (table.cols() != header.cols) fail(path, file_changed);
  DenseStream<T> stream(sink, header, Order::along_rows);
  for (Index row = 0; row < header.rows; ++row) {
    if (!table.next_row()) fail(path, file_changed);
    for (Index col = 0; col < header.cols; ++col) {
      const auto number = table.take_number<T>();
      if (number.complex && !is_complex<T>) fail(path, file_changed);
      stream.push(to_scalar<T>(number.value));
    }
  }
  if (table.next_row()) fail(path, file_changed);
  stream.flush();
}

template void read_table(const std::filesystem::path&, const Header&, Sink<float>&);
template void read_table(const std::filesystem::path&, const Header&, Sink<double>&);
template void read_table(const std::filesystem::path&, const Header&, Sink<std::complex<float>>&);
template void read_table(const std::filesystem::path&, const Header&, Sink<std::complex<double>>&);

}  // namespace tegula::detail::formats
