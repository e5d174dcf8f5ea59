#include "algorithms/api/real_arithmetic.hpp"

#include "codelets/entrywise/real_parts.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// After a wait. The test and the copy take half of a matrix's size each, and the real routine half of the workspace.
bool has_room_for_real_copy(Graph& graph, Shape a, std::size_t element) {
  const double bytes = a.area() * static_cast<double>(element) / graph.ranks().size();
  std::array<Index, 1> short_of_room{static_cast<double>(graph.context()->budget().room()) < bytes ? 1 : 0};
  graph.ranks().max(short_of_room);
  return short_of_room[0] == 0;
}

}  // namespace

template <std::floating_point R>
Tiled<R> component_of(Graph& graph, Component component, const Tiled<std::complex<R>>& a, Part part) {
  const Tiled<R> taken = allocate<R>(graph, a.tiling());
  for (const auto [i, j] : tiles_to_write(graph, taken))
    graph.submit(TakeComponent<R>{component, part.from(i.begin, j.begin)}, a(i, j), taken(i, j));
  return taken;
}

template <std::floating_point R>
void put_component(Graph& graph, Component component, const Tiled<R>& from, const Tiled<std::complex<R>>& to,
                   Part part) {
  for (const auto [i, j] : tiles_to_write(graph, to)) {
    if (const Part here = part.from(i.begin, j.begin); here.meets({i.size(), j.size()}))
      graph.submit(PutComponent<R>{component, here}, from(i, j), to(i, j));
  }
}

template <std::floating_point R>
bool is_real(Graph& graph, const Tiled<std::complex<R>>& a, Part part) {
  if (a.empty()) return true;
  const auto are_real = [&](Range columns) {
    const Tiled<R> parts = component_of(graph, Component::imaginary, below(a, 0, columns), part.from(0, columns.begin));
    return std::ranges::max(largest_parts(graph, parts, Axis::columns)) == 0;
  };
  const Index whole = part.kind == Part::Kind::upper ? a.cols() - 1 : 0;
  return are_real({whole, whole + 1}) && has_room_for_real_copy(graph, a.shape(), sizeof(std::complex<R>)) &&
         are_real({0, a.cols()});
}

template <std::floating_point R>
std::optional<Tiled<R>> real_copy(Call& call, const Tiled<std::complex<R>>& a, Part part) {
  if (!may_go_real(a.shape()) || !is_real(call.graph(), a, part)) return std::nullopt;
  call.real_arithmetic = true;
  return component_of(call.graph(), Component::real, a, part);
}

template <std::floating_point R>
std::optional<std::vector<Matrix<R>>> real_operands(Call& call,
                                                    const std::vector<std::pair<const Region*, Part>>& operands) {
  using T = std::complex<R>;
  Graph& graph = call.graph();
  // The complex routine may work in other tiles of the same memory.
  const auto give_up = [&] {
    graph.return_borrowed();
    return std::nullopt;
  };
  // An operand with small blocks would be copied just to be looked at.
  for (const auto& [a, part] : operands) {
    if (a == nullptr || a->cols == 0 || !is_interleaved(*a)) continue;
    const Index whole = part.kind == Part::Kind::upper ? a->cols - 1 : 0;
    const Tiled<T> column = allocate<T>(graph, {a->rows, 1}, complete<T>(call, {}, {a->rows, 1}));
    load(call, a->block(0, whole, a->rows, 1), column);
    if (!is_real(graph, column)) return give_up();
  }
  std::vector<Matrix<R>> copies;
  for (auto [a, part] : operands) {
    Matrix<R>& matrix = copies.emplace_back();
    if (a == nullptr) continue;
    const Stored<T> stored(call, *a, Access::read);
    if (stored.transposed() && part.kind != Part::Kind::all)
      part = triangle(part.kind == Part::Kind::lower ? Uplo::upper : Uplo::lower);
    if (!is_real(graph, stored.tiles(), part)) return give_up();
    const Shape shape = shape_of(*a);
    const Tiled<R> plain = allocate<R>(graph, shape, complete<R>(call, working_distribution(*a), shape));
    copy(graph, component_of(graph, Component::real, stored.tiles(), part), plain, {.transpose = stored.transposed()});
    matrix = Matrix<R>(own(plain.tiles()));
    call.admit(matrix.region());
  }
  graph.wait();
  call.real_arithmetic = true;
  return copies;
}

template <std::floating_point R>
Matrix<std::complex<R>> complex_result(Call& call, const Matrix<R>& result, const View<std::complex<R>>* out) {
  using T = std::complex<R>;
  const Tiled<R> real = open<R>(result.region(), {});
  const Tiled<T> tiles = allocate<T>(call.graph(), shape_of(result.region()), result.distribution());
  put_component(call.graph(), Component::real, real, tiles);
  if (out == nullptr) return Matrix<T>(own(tiles.tiles()));
  const View<T> leading = out->block(0, 0, result.rows(), result.cols());
  return deliver(call, tiles, &leading, {});
}

#define INSTANTIATE(R)                                                                                                 \
  template Tiled<R> component_of<R>(Graph&, Component, const Tiled<std::complex<R>>&, Part);                           \
  template void put_component<R>(Graph&, Component, const Tiled<R>&, const Tiled<std::complex<R>>&, Part);             \
  template bool is_real<R>(Graph&, const Tiled<std::complex<R>>&, Part);                                               \
  template std::optional<Tiled<R>> real_copy<R>(Call&, const Tiled<std::complex<R>>&, Part);                           \
  template std::optional<std::vector<Matrix<R>>> real_operands<R>(Call&,                                               \
                                                                  const std::vector<std::pair<const Region*, Part>>&); \
  template Matrix<std::complex<R>> complex_result<R>(Call&, const Matrix<R>&, const View<std::complex<R>>*);
INSTANTIATE(float)
INSTANTIATE(double)
#undef INSTANTIATE

}  // namespace tegula::detail
