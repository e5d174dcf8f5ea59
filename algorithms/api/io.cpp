// The routines of <tegula/io.hpp>.
#include <tegula/io.hpp>

#include <fmt/format.h>

#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/shared_file.hpp"
#include "codelets/cpu/entrywise.hpp"
#include "codelets/entrywise/host.hpp"
#include "runtime/scalars.hpp"
#include "tiles/io/output_file.hpp"
#include "tiles/io/scatter.hpp"

namespace tegula {
namespace detail {
namespace {

/// The most that rank 0 holds of a matrix that it writes.
constexpr Index chunk_bytes = Index{16} << 20;

/// Collective.
formats::Header share_header(const Communicator& ranks, const std::filesystem::path& path) {
  formats::Header header;
  collective_try(ranks, [&] {
    if (ranks.rank() == 0) header = formats::inspect(path);
  });
  std::array<Index, 7> fields{header.rows,
                              header.cols,
                              static_cast<Index>(header.type),
                              header.vector ? 1 : 0,
                              std::ssize(header.notes),
                              header.count.value_or(-1),
                              header.row_major ? 1 : 0};
  if (ranks.rank() != 0) fields = {};
  ranks.sum(fields);
  header.notes.resize(static_cast<std::size_t>(fields[4]));
  for (std::string& note : header.notes) ranks.broadcast(note, 0);
  return {fields[0],
          fields[1],
          static_cast<Type>(fields[2]),
          fields[3] != 0,
          std::move(header.notes),
          fields[5] < 0 ? std::nullopt : std::optional(fields[5]),
          fields[6] != 0};
}

/// Collective.
void on_root(Call& call, const std::function<void()>& step) {
  collective_try(call.graph().ranks(), [&] {
    if (call.graph().rank() == 0) step();
  });
}

/// Collective. Shows op(A) to rank 0 in order, in chunks of whole columns, or of parts of one that is too long.
template <Scalar T>
void stream_to_root(Call& call, const Region& a, Op op, Index longest, const Take<T>& take) {
  Graph& graph = call.graph();
  const auto [length, lines] = shape_of(a, op);
  const TileSize chunk{std::clamp<Index>(length, 1, longest),
                       std::max<Index>(1, chunk_bytes / Index{sizeof(T)} / std::max<Index>(length, 1))};
  for (Index j = 0; j < lines && length > 0; j += chunk.cols) {
    for (Index i = 0; i < length; i += chunk.rows) {
      graph.monitor().reach(static_cast<double>((j * length) + i) / Shape{length, lines}.area());
      const Shape shape{std::min(chunk.rows, length - i), std::min(chunk.cols, lines - j)};
      const Tiled<T> here = allocate<T>(graph, Tiling::cyclic(shape, {chunk, {1, 1}}), 0);
      load(call, op == Op::none ? a.block(i, j, shape.rows, shape.cols) : a.block(j, i, shape.cols, shape.rows), here,
           op);
      const auto show = [&](Block<const T> x) { take({x.data, static_cast<std::size_t>(x.rows * x.cols)}); };
      graph.submit(Visit<T>{show}, here({0, shape.rows}, {0, shape.cols}));
      graph.wait();
    }
  }
}

/// Collective. `choose` completes the distribution for a shape.
template <Scalar T>
Region read_entries(Call& call, const std::filesystem::path& path, const formats::Header& header,
                    const std::function<Distribution(Shape)>& choose) {
  Graph& graph = call.graph();
  const Shape shape{header.flattened().rows, header.flattened().cols};
  Tiled<T> a;
  const auto naming_the_file = [&](const auto& step) {
    try {
      step();
      graph.wait();
    } catch (const ResourceError& error) {
      throw ResourceError(fmt::format("{}: {}", path.string(), error.what()));
    }
  };
  naming_the_file([&] { a = allocate<T>(graph, shape, choose(shape)); });
  if (!read_together(graph, path, header, a)) {
    naming_the_file([&] { fill(graph, a); });
    scatter_from_root<T>(graph, a, [&](formats::Sink<T>& sink) { formats::read_entries(path, header, sink); });
  }
  return own(a.tiles());
}

formats::Header matrix_header(Call& call, const std::filesystem::path& path) {
  formats::Header header = share_header(call.graph().ranks(), path);
  if (header.count)
    throw FileError(fmt::format("{}: the array has 3 dimensions, so it is a batch and not a matrix", path.string()));
  return header;
}

}  // namespace

template <Scalar T>
void read_into(const View<T>& a, const std::filesystem::path& path) {
  Call call("read_into", {{"A", &a.region(), true}});
  const formats::Header header = matrix_header(call, path);
  if (header.rows != a.rows() || header.cols != a.cols())
    call.refuse(
        fmt::format("A is {} x {}, but {} holds {} x {}", a.rows(), a.cols(), path.string(), header.rows, header.cols));
  const auto like_a = [&](Shape shape) { return complete<T>(call, working_distribution(a.region()), shape); };
  deliver(call, open<T>(read_entries<T>(call, path, header, like_a), {}), &a, {});
  call.graph().wait();
}

template <Scalar T>
void write(const View<const T>& a, const std::filesystem::path& path, const WriteOptions& options) {
  Call call("write", {{"A", &a.region()}}, Digest().add(options.vector));
  if (options.vector && a.cols() != 1) call.refuse(fmt::format("a vector has one column, but A has {}", a.cols()));
  const Arrange<T> as_they_are = [](std::span<const T> entries, const Take<T>& take) { take(entries); };
  if (write_together(call, a.region(), path, {a.rows(), a.cols(), type_of<T>, options.vector, {}}, as_they_are)) return;

  std::unique_ptr<formats::Writer<T>> writer;
  std::array<Index, 1> by_rows{0};
  on_root(call, [&] {
    writer = formats::open_writer<T>(path, a.rows(), a.cols(), options.vector);
    by_rows[0] = writer->order() == formats::Order::along_rows ? 1 : 0;
  });
  call.graph().ranks().max(by_rows);
  stream_to_root<T>(call, a.region(), by_rows[0] != 0 ? Op::transpose : Op::none, chunk_bytes / Index{sizeof(T)},
                    [&](std::span<const T> entries) { writer->append(entries); });
  on_root(call, [&] { writer->commit(); });
}

template <Scalar T>
void write(const Stack& a, const std::filesystem::path& path) {
  Call call("write", {{"A", &a.entries}}, Digest().add(a.rows, a.cols, a.layout));
  const Arrange<T> by_rows = [&](std::span<const T> entries, const Take<T>& take) {
    if (a.layout == Layout::row_major) return take(entries);
    std::vector<T> turned(entries.size());
    for (std::size_t at = 0; at < entries.size(); at += static_cast<std::size_t>(a.entries.rows))
      cpu::copy<T>({.transpose = true}, {&entries[at], a.rows, a.cols, a.rows}, {&turned[at], a.cols, a.rows, a.cols});
    take(turned);
  };
  if (write_together(call, a.entries, path, {a.rows, a.cols, type_of<T>, false, {}, a.count()}, by_rows)) return;

  std::unique_ptr<formats::Writer<T>> writer;
  on_root(call, [&] { writer = formats::open_batch_writer<T>(path, a.count(), a.rows, a.cols); });
  const Take<T> append = [&](std::span<const T> entries) { writer->append(entries); };
  stream_to_root<T>(call, a.entries, Op::none, INT32_MAX,
                    [&](std::span<const T> entries) { by_rows(entries, append); });
  on_root(call, [&] { writer->commit(); });
}

}  // namespace detail

FileInfo inspect(const Context& context, const std::filesystem::path& path) {
  detail::Call call("inspect", context, {});
  auto [rows, cols, type, vector, notes, count, row_major] = detail::share_header(call.graph().ranks(), path);
  return {rows, cols, type, vector, std::move(notes), count};
}

void write(const Context& context, std::span<const Index> indices, const std::filesystem::path& path) {
  detail::Call call("write", context, {});
  detail::on_root(call, [&] { detail::formats::write_indices(indices, path); });
}

// The ranks' events pass through rank 0 one after another, so that it never holds them all.
void write_trace(const Context& context, const std::filesystem::path& path) {
  using namespace detail;
  Call call("write_trace", context, {});
  const Communicator& ranks = call.graph().ranks();
  Trace* const trace = call.context().trace();
  std::optional<formats::OutputFile> file;
  std::string mine;
  collective_try(ranks, [&] {
    if (ranks.rank() == 0 && trace == nullptr) call.refuse("the context was made without `trace`");
    if (ranks.rank() == 0) file.emplace(path);
  });
  collective_try(ranks, [&] { mine = Trace::json(trace, ranks.rank(), ranks.size()); });
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::string events = ranks.fetch(rank == ranks.rank() ? std::exchange(mine, {}) : std::string(), rank);
    collective_try(ranks, [&] {
      if (file) file->write(events);
    });
  }
  collective_try(ranks, [&] {
    if (file) file->commit();
  });
}

template <Scalar T>
Matrix<T> read(const Context& context, const std::filesystem::path& path, const Distribution& distribution) {
  using namespace detail;
  Call call("read", context, Digest().add(type_of<T>, distribution));
  const formats::Header header = matrix_header(call, path);
  return Matrix<T>(
      read_entries<T>(call, path, header, [&](Shape shape) { return complete<T>(call, distribution, shape); }));
}

template <Scalar T>
Batch<T> read_batch(const Context& context, const std::filesystem::path& path) {
  using namespace detail;
  Call call("read_batch", context, Digest().add(type_of<T>));
  const formats::Header header = share_header(call.graph().ranks(), path);
  if (!header.count)
    throw FileError(fmt::format("{}: this is one matrix; a batch is a .npy array of 3 dimensions", path.string()));
  const auto choose = [&](Shape shape) { return complete_for_batch({}, call.context(), shape, sizeof(T)); };
  return {View<T>(read_entries<T>(call, path, header, choose)), header.rows, header.cols,
          header.row_major ? Layout::row_major : Layout::column_major};
}

#define INSTANTIATE(T)                                                                                     \
  template void detail::write<T>(const detail::Stack&, const std::filesystem::path&);                      \
  template void detail::read_into<T>(const View<T>&, const std::filesystem::path&);                        \
  template Batch<T> read_batch<T>(const Context&, const std::filesystem::path&);                           \
  template void detail::write<T>(const View<const T>&, const std::filesystem::path&, const WriteOptions&); \
  template Matrix<T> read<T>(const Context&, const std::filesystem::path&, const Distribution&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
