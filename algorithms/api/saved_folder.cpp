#include "algorithms/api/saved_folder.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>

#include <tegula/copy.hpp>
#include <tegula/entries.hpp>
#include <tegula/io.hpp>

#include "tiles/call.hpp"
#include "tiles/io/messages.hpp"
#include "tiles/io/output_file.hpp"

namespace tegula::detail {
namespace {

using formats::Manifest;

void on_rank_zero(std::string_view routine, const Context& context, const std::function<void()>& step) {
  Call call(routine, context, {});
  collective_try(call.graph().ranks(), [&] {
    if (context.rank() == 0) step();
  });
}

/// A sum over the real numbers of A and their places, so it is the same for any distribution.
template <Scalar T>
std::uint32_t checksum_of(const View<const T>& a) {
  using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  constexpr Index parts = is_complex<T> ? 2 : 1;
  std::uint32_t sum = 0;
  tegula::for_each_tile(a, [&](const TileView<const T>& tile) {
    for (Index j = 0; j < tile.cols; ++j) {
      auto place = static_cast<std::uint64_t>(parts * (tile.row + ((tile.col + j) * a.rows())));
      for (const Real<T> x :
           std::span(reinterpret_cast<const Real<T>*>(&tile(0, j)), static_cast<std::size_t>(parts * tile.rows)))
        sum += static_cast<std::uint32_t>(scramble(std::bit_cast<Bits>(x) ^ scramble(place++)));
    }
  });
  std::array<Index, 1> total{sum};
  Call("checksum", a.context(), {}).graph().ranks().sum(total);
  return static_cast<std::uint32_t>(total[0]);
}

template <Scalar T>
View<const T> as_column(const Context& context, const std::vector<T>& values) {
  return view(context, values.data(), std::ssize(values), 1);
}

void remove_arrays(const std::filesystem::path& folder, const Manifest& manifest) {
  std::error_code ignored;
  for (const auto& [name, array] : manifest.arrays) std::filesystem::remove(folder / array.file, ignored);
}

}  // namespace

FolderWriter::FolderWriter(const Context& context, std::filesystem::path folder, std::string kind, Type type,
                           const Report& report)
    : context_(context),
      folder_(std::move(folder)),
      suffix_(fmt::format("-{:08x}.npy", std::random_device()())),
      manifest_{std::move(kind), std::string(name(type)), report.method, {{"tf32", report.tf32 ? 1 : 0}}} {
  on_rank_zero("save", context_, [this] {
    std::error_code error;
    made_folder_ = std::filesystem::create_directory(folder_, error);
    if (error) formats::fail_system(folder_, "make this folder", error.value());
    replaced_ = Manifest::replaced(folder_ / Manifest::file_name);
  });
}

FolderWriter::~FolderWriter() {
  if (context_.rank() != 0) return;
  remove_arrays(folder_, manifest_);
  if (std::error_code ignored; made_folder_) std::filesystem::remove(folder_, ignored);
}

std::filesystem::path FolderWriter::add(const std::string& name, Index rows, Index cols, std::uint32_t checksum) {
  return folder_ / (manifest_.arrays[name] = {name + suffix_, rows, cols, checksum}).file;
}

template <Scalar T>
void FolderWriter::matrix(const std::string& name, const View<const T>& a) {
  tegula::write(a, add(name, a.rows(), a.cols(), checksum_of(a)));
}

template <class V>
void FolderWriter::vector(const std::string& name, const std::vector<V>& values) {
  if (values.empty()) return;
  if constexpr (std::integral<V>) {
    const std::vector<double> exact(values.begin(), values.end());
    tegula::write(context_, std::vector<Index>(values.begin(), values.end()),
                  add(name, std::ssize(values), 1, checksum_of(as_column(context_, exact))));
  } else {
    const View<const V> column = as_column(context_, values);
    tegula::write(column, add(name, column.rows(), 1, checksum_of(column)), {.vector = true});
  }
}

void FolderWriter::commit() {
  on_rank_zero("save", context_, [this] {
    formats::OutputFile file(folder_ / Manifest::file_name);
    file.write(manifest_.text());
    file.commit();
    manifest_.arrays.clear();
    made_folder_ = false;
    if (replaced_) remove_arrays(folder_, *replaced_);
  });
}

FolderReader::FolderReader(const Context& context, const std::filesystem::path& folder, std::string_view kind,
                           Type type)
    : context_(context) {
  std::string text;
  std::string of_root = folder.string();
  on_rank_zero("load", context_, [&] { text = Manifest::read_text(folder / Manifest::file_name); });
  Call call("load", context_, Digest().add(kind, type));
  for (std::string* shared : {&text, &of_root}) call.graph().ranks().broadcast(*shared, 0);
  folder_ = of_root;
  manifest_ = Manifest::parse(text, folder_ / Manifest::file_name);
  if (manifest_.kind != kind || manifest_.type != name(type)) {
    formats::fail(folder_,
                  fmt::format("it holds {} in {}, but '{}' in '{}' was asked for", formats::excerpt(manifest_.kind),
                              formats::excerpt(manifest_.type), kind, name(type)));
  }
}

void FolderReader::expect(bool fits, std::string_view what) const {
  if (!fits) formats::fail(folder_, fmt::format("it is damaged: '{}' is missing, or does not fit the rest", what));
}

Index FolderReader::number(const std::string& name) const {
  expect(manifest_.numbers.contains(name) && manifest_.numbers.at(name) >= 0, name);
  return manifest_.numbers.at(name);
}

template <Scalar T>
Matrix<T> FolderReader::matrix(const std::string& name, const Distribution& distribution) const {
  expect(has(name), name);
  const auto& [file, rows, cols, checksum] = manifest_.arrays.at(name);
  Matrix<T> a = tegula::read<T>(context_, folder_ / file, distribution);
  if (a.rows() != rows || a.cols() != cols || checksum_of<T>(a) != checksum)
    formats::fail(folder_ / file, "it is damaged: its entries are not those that were saved");
  return a;
}

template <class V>
std::vector<V> FolderReader::vector(const std::string& name, Index count, bool optional) const {
  if (!has(name) && (optional || count == 0)) return {};
  expect(length(name) == count && manifest_.arrays.at(name).cols == 1, name);
  if constexpr (std::integral<V>) {
    std::vector<V> whole;
    for (const double x : tegula::gather(matrix<double>(name, {}))) {
      expect(std::abs(x) < std::ldexp(1.0, std::numeric_limits<V>::digits - 4), name);
      whole.push_back(static_cast<V>(x));
    }
    return whole;
  } else {
    return tegula::gather(matrix<V>(name, {}));
  }
}

#define INSTANTIATE_VECTOR(V)                                                       \
  template void FolderWriter::vector<V>(const std::string&, const std::vector<V>&); \
  template std::vector<V> FolderReader::vector<V>(const std::string&, Index, bool) const;
#define INSTANTIATE(T)                                                                       \
  template void FolderWriter::matrix<T>(const std::string&, const View<const T>&);           \
  template Matrix<T> FolderReader::matrix<T>(const std::string&, const Distribution&) const; \
  INSTANTIATE_VECTOR(T)
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
INSTANTIATE_VECTOR(int)
INSTANTIATE_VECTOR(Index)
#undef INSTANTIATE
#undef INSTANTIATE_VECTOR

}  // namespace tegula::detail
