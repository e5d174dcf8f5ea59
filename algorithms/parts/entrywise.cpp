#include "algorithms/parts/entrywise.hpp"

#include <algorithm>

#include "algorithms/parts/send_buffers.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/arithmetic.hpp"
#include "codelets/entrywise/copy.hpp"
#include "codelets/entrywise/divide_columns.hpp"
#include "codelets/entrywise/fill.hpp"
#include "codelets/entrywise/scale.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// Whether a tile would travel for a copy, from one rank or GPU to another.
bool lie_apart(const Patch& a, const Patch& b) {
  const int first = a.tile->affinity().device;
  const int second = b.tile->affinity().device;
  return a.owner() != b.owner() || (first != second && first != devices::host && second != devices::host);
}

/// `from` is transposed as `transform` says.
template <Scalar T>
void copy_blocks(Graph& graph, const Blocks& blocks, const OpView<T>& from, const Tiled<T>& to, Transform transform) {
  const auto is_copied = [&](Range i, Range j) {
    return transform.part.from(i.begin, j.begin).meets({i.size(), j.size()});
  };
  const auto route = [&](Range i, Range j) {
    return typename SendBuffers<T>::Block{from.owner(i, j), to.owner(i, j), i, j};
  };
  SendBuffers<T> buffers;
  for (const auto& [i, j] : blocks) {
    if (is_copied(i, j)) buffers.reserve(route(i, j));
  }
  for (const auto& [i, j] : blocks) {
    const Part part = transform.part.from(i.begin, j.begin);
    if (is_copied(i, j)) {
      copy(graph, from(i, j), buffers.place(route(i, j)).value_or(to(i, j)),
           {transform.transpose, transform.conjugate, part});
    } else {
      graph.submit(Fill<T>{part.strict() ? T{1} : T{0}, part.diagonal}, to(i, j));
    }
  }
  for (const auto& [i, j] : blocks) {
    if (const auto packed = is_copied(i, j) ? buffers.place(route(i, j)) : std::nullopt)
      graph.submit(Copy<T>{}, *packed, to(i, j));
  }
}

}  // namespace

Exponents slice(const Exponents& all, Range range) {
  if (all.empty()) return {};
  Exponents part(all.begin() + range.begin, all.begin() + range.end);
  return std::ranges::count(part, 0) == range.size() ? Exponents{} : part;
}

Exponents operator+(Exponents a, const Exponents& b) {
  a.resize(std::max(a.size(), b.size()));
  std::ranges::transform(b, a, a.begin(), std::plus());
  return a;
}

Exponents operator-(Exponents a) {
  std::ranges::transform(a, a.begin(), std::negate());
  return a;
}

template <Scalar T>
void copy(Queue queue, const Window<T>& from, const Window<T>& to, Transform transform) {
  Window<T> source = from;
  if (lie_apart(from, to) && !from.whole()) {
    source = workspace<T>(from.rows, from.cols, from.owner());
    queue.submit(Copy<T>{}, from, source);
  }
  queue.submit(Copy<T>{transform}, source, to);
  if (from.owner() != to.owner()) queue.graph().drop_copies(*source.tile);
}

template <Scalar T>
void send(Queue queue, const Window<T>& from, const Window<T>& to) {
  if (queue.graph().involves(from.owner(), to.owner())) copy(queue, from, to);
}

template <Scalar T>
void copy(Graph& graph, const Tiled<T>& from, const Tiled<T>& to, Transform transform) {
  if (graph.ranks().size() == 1 && from.is_in_one_tile() && to.is_in_one_tile() && transform.part.meets(to.shape()))
    return copy(graph, from.whole(), to.whole(), {transform.transpose, transform.conjugate, transform.part});
  from.drop_copies(graph);
  to.drop_copies(graph);
  if (!from.holds_any() && !to.holds_any()) return;
  const bool flip = transform.transpose;
  const Ranges rows = common_cuts(to.row_ranges(), flip ? from.col_ranges() : from.row_ranges());
  const Ranges cols = common_cuts(to.col_ranges(), flip ? from.row_ranges() : from.col_ranges());
  const OpView<T> source = transposed_if(flip, from);
  in_steps(TileRange(graph, rows, cols, to, source), to, from.distribution().grid,
           [&](const Blocks& blocks) { copy_blocks(graph, blocks, source, to, transform); });
}

template <Scalar T>
Tiled<T> clone(Graph& graph, const Tiled<T>& a, Transform transform) {
  const Tiled<T> result = allocate<T>(graph, a.tiling());
  copy(graph, a, result, transform);
  return result;
}

template <Scalar T>
void add(Graph& graph, const Tiled<T>& a, const Tiled<T>& b, Real<T> alpha) {
  for (const auto [i, j] : tiles_to_write(graph, b, a)) graph.submit(Add<T>{alpha}, a(i, j), b(i, j));
}

template <Scalar T>
void fill(Graph& graph, const Tiled<T>& a, T diagonal) {
  for (const auto [i, j] : tiles_to_write(graph, a)) graph.submit(Fill<T>{diagonal, i.begin - j.begin}, a(i, j));
}

template <Scalar T>
Window<T> zero_workspace(Graph& graph, Shape shape, int owner) {
  const Window<T> zeros = workspace<T>(shape.rows, shape.cols, owner);
  graph.submit(Fill<T>{0, 0}, zeros);
  return zeros;
}

template <Scalar T>
void scale(Graph& graph, const Tiled<T>& a, const Exponents& rows, const Exponents& cols, Part part) {
  if (rows.empty() && cols.empty()) return;
  for (const auto [i, j] : tiles_to_write(graph, a)) {
    Scale<T> task{slice(rows, i), slice(cols, j), part.from(i.begin, j.begin)};
    if ((!task.rows.empty() || !task.cols.empty()) && task.part.meets({i.size(), j.size()})) {
      graph.submit(std::move(task), a(i, j));
    }
  }
}

template <Scalar T>
void rescale(Graph& graph, T beta, const Tiled<T>& a, Part part, bool real_diagonal) {
  for (const auto [i, j] : tiles_to_write(graph, a)) {
    if (const Part here = part.from(i.begin, j.begin); here.meets({i.size(), j.size()}))
      graph.submit(Rescale<T>{{0, beta, here, real_diagonal}}, a(i, j));
  }
}

template <Scalar T>
void mirror(Graph& graph, const Tiled<T>& a, Uplo uplo) {
  const Part other = triangle(uplo == Uplo::lower ? Uplo::upper : Uplo::lower);
  const Tiled<T> image = allocate<T>(graph, a.tiling());
  copy(graph, a, image, {true, true, other});
  for (const auto [i, j] : tiles_to_write(graph, a)) {
    if (const Part part = other.from(i.begin, j.begin); part.meets({i.size(), j.size()}))
      graph.submit(Combine<T>{{1, 0, part, true}}, image(i, j), a(i, j));
  }
}

template <Scalar T>
void divide_columns(Graph& graph, const Tiled<T>& a, const std::vector<Real<T>>& divisors) {
  const TileRange tiles = tiles_to_write(graph, a);
  for (const Cut& j : tiles.cols()) {
    const DivideColumns<T> divide{{divisors.begin() + j.begin, divisors.begin() + j.end}};
    for (const Range i : tiles.rows(j)) graph.submit(divide, a(i, j));
  }
}

template <Scalar T>
void multiply_lines(Graph& graph, const Tiled<T>& a, Axis axis, const std::vector<T>& factors) {
  for (const auto [i, j] : tiles_to_write(graph, a)) {
    const Range lines = axis == Axis::rows ? i : j;
    graph.submit(MultiplyLines<T>{axis, {factors.begin() + lines.begin, factors.begin() + lines.end}}, a(i, j));
  }
}

template <Scalar T>
void add_to_diagonal(Graph& graph, const Tiled<T>& a, const std::vector<T>& terms) {
  a.drop_copies(graph);
  for (const Range k : diagonal_ranges(a))
    graph.submit(AddToDiagonal<T>{{terms.begin() + k.begin, terms.begin() + k.end}}, a(k, k));
}

#define INSTANTIATE(T)                                                                   \
  template void multiply_lines<T>(Graph&, const Tiled<T>&, Axis, const std::vector<T>&); \
  template void add_to_diagonal<T>(Graph&, const Tiled<T>&, const std::vector<T>&);      \
  template void rescale<T>(Graph&, T, const Tiled<T>&, Part, bool);                      \
  template void mirror<T>(Graph&, const Tiled<T>&, Uplo);                                \
  template void divide_columns<T>(Graph&, const Tiled<T>&, const std::vector<Real<T>>&); \
  template void send<T>(Queue, const Window<T>&, const Window<T>&);                      \
  template void copy<T>(Queue, const Window<T>&, const Window<T>&, Transform);           \
  template void copy<T>(Graph&, const Tiled<T>&, const Tiled<T>&, Transform);            \
  template Tiled<T> clone<T>(Graph&, const Tiled<T>&, Transform);                        \
  template void add<T>(Graph&, const Tiled<T>&, const Tiled<T>&, Real<T>);               \
  template Window<T> zero_workspace<T>(Graph&, Shape, int);                              \
  template void fill<T>(Graph&, const Tiled<T>&, T);                                     \
  template void scale<T>(Graph&, const Tiled<T>&, const Exponents&, const Exponents&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
