// The routines of <tegula/io.hpp>.
#include <tegula/io.hpp>

#include <fmt/core.h>

#include "algorithms/basic/operands.hpp"
#include "codelets/host.hpp"
#include "runtime/scalars.hpp"
#include "tiles/spreader.hpp"

namespace tegula {
namespace detail {
namespace {

/// The most that rank 0 holds of a matrix that it writes.
constexpr Index chunk_bytes = Index{16} << 20;

/// Collective.
formats::Header share_header(const Communicator& ranks, const std::filesystem::path& path) {
  formats::Header header;
  together(ranks, [&] {
    if (ranks.rank() == 0) header = formats::inspect(path);
  });
  std::array<Index, 5> fields{header.rows, header.cols, static_cast<Index>(header.type), header.vector ? 1 : 0,
                              std::ssize(header.notes)};
  if (ranks.rank() != 0) fields = {};
  ranks.sum(fields);
  header.notes.resize(static_cast<std::size_t>(fields[4]));
  for (std::string& note : header.notes) ranks.broadcast(note, 0);
  return {fields[0], fields[1], static_cast<Type>(fields[2]), fields[3] != 0, std::move(header.notes)};
}

}  // namespace

// The matrix comes to rank 0 in chunks of whole lines, or of parts of a line that is too long, in the file's order.
template <Scalar T>
void write(const View<const T>& a, const std::filesystem::path& path, const WriteOptions& options) {
  Call call("write", {{"A", &a.region()}}, Digest().add(options.vector));
  Graph& graph = call.graph();
  if (options.vector && a.cols() != 1) call.refuse(fmt::format("a vector has one column, but A has {}", a.cols()));
  const auto on_root = [&](const auto& step) {
    together(graph.ranks(), [&] {
      if (graph.rank() == 0) step();
    });
  };

  std::unique_ptr<formats::Writer<T>> writer;
  std::array<Index, 1> by_rows{0};
  on_root([&] {
    writer = formats::open_writer<T>(path, a.rows(), a.cols(), options.vector);
    by_rows[0] = writer->order() == formats::Order::along_rows ? 1 : 0;
  });
  graph.ranks().max(by_rows);

  const Op op = by_rows[0] != 0 ? Op::transpose : Op::none;
  const auto [length, lines] = shape_of(a.region(), op);
  const Index most = chunk_bytes / Index{sizeof(T)};
  const TileSize chunk{std::clamp<Index>(length, 1, most), std::max<Index>(1, most / std::max<Index>(length, 1))};
  for (Index j = 0; j < lines && length > 0; j += chunk.cols) {
    for (Index i = 0; i < length; i += chunk.rows) {
      const Shape shape{std::min(chunk.rows, length - i), std::min(chunk.cols, lines - j)};
      const Tiled<T> here = allocate<T>(graph, Tiling::cyclic(shape, {chunk, {1, 1}}), 0);
      const Region& whole = a.region();
      load(call, op == Op::none ? whole.block(i, j, shape.rows, shape.cols) : whole.block(j, i, shape.cols, shape.rows),
           here, op);
      const auto append = [&](Block<const T> x) {
        writer->append({x.data, static_cast<std::size_t>(x.rows * x.cols)});
      };
      graph.submit(0, Visit<T>{append}, here({0, shape.rows}, {0, shape.cols}));
      graph.wait();
    }
  }
  on_root([&] { writer->commit(); });
}

}  // namespace detail

FileInfo inspect(const Context& context, const std::filesystem::path& path) {
  detail::Call call("inspect", context, {});
  auto [rows, cols, type, vector, notes] = detail::share_header(call.graph().ranks(), path);
  return {rows, cols, type, vector, std::move(notes)};
}

void write(const Context& context, std::span<const Index> indices, const std::filesystem::path& path) {
  detail::Call call("write", context, {});
  const detail::Communicator& ranks = call.graph().ranks();
  detail::together(ranks, [&] {
    if (ranks.rank() == 0) detail::formats::write_indices(indices, path);
  });
}

template <Scalar T>
Matrix<T> read(const Context& context, const std::filesystem::path& path, const Distribution& distribution) {
  using namespace detail;
  Call call("read", context, Digest().add(type_of<T>, distribution));
  Graph& graph = call.graph();
  const formats::Header header = share_header(graph.ranks(), path);
  const Shape shape{header.rows, header.cols};
  Tiled<T> a;
  try {
    a = allocate<T>(graph, shape, complete<T>(call, distribution, shape));
    fill(graph, a);
    graph.wait();
  } catch (const ResourceError& error) {
    throw ResourceError(fmt::format("{}: {}", path.string(), error.what()));
  }
  spread<T>(graph.ranks(), a, [&](formats::Sink<T>& sink) { formats::read_entries(path, header, sink); });
  return Matrix<T>(own(a.tiles()));
}

#define INSTANTIATE(T)                                                                                     \
  template void detail::write<T>(const View<const T>&, const std::filesystem::path&, const WriteOptions&); \
  template Matrix<T> read<T>(const Context&, const std::filesystem::path&, const Distribution&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula
