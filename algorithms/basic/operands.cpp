#include "algorithms/basic/operands.hpp"

#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// The transform between a matrix and a region as it is stored, and the tiles of the region that face the matrix's.
template <Scalar T>
std::pair<Transform, TileSize> facing(const Tiled<T>& matrix, const Region& region, Op op) {
  Transform transform = transform_of(op);
  transform.transpose = transform.transpose != is_transposed(region);
  const TileSize tile = matrix.distribution().tile;
  return {transform, transform.transpose ? TileSize{tile.cols, tile.rows} : tile};
}

}  // namespace

template <Scalar T>
void load(Call& call, const Region& from, const Tiled<T>& to, Op op, Part part) {
  auto [transform, tile] = facing(to, from, op);
  transform.part = part;
  copy(call.graph(), open<T>(from, tile), to, transform);
}

template <Scalar T>
void store(Call& call, const Tiled<T>& from, const Region& to, Op op) {
  const auto [transform, tile] = facing(from, to, op);
  for (const int mirror : call.mirrors(to)) copy(call.graph(), from, open<T>(to, tile, mirror), transform);
}

template <Scalar T>
Tiled<T> readable(Call& call, const Region& a, Part part) {
  const Distribution distribution = complete<T>(call, a.storage->distribution, shape_of(a));
  if (call.suits_blas(a)) return open<T>(a, distribution.tile);
  const Tiled<T> copied = allocate<T>(call.graph(), shape_of(a), distribution);
  load(call, a, copied, Op::none, part);
  return copied;
}

template <Scalar T>
std::optional<Tiled<T>> in_place(Call& call, const Region& a, const Distribution& distribution) {
  Distribution has = a.storage->distribution;
  if (has.grid == Grid{}) {  // A plain array, which can be cut anywhere.
    has = a.storage->loan->blocks.distribution;
    has.tile = distribution.tile;
  }
  if (has != distribution || !call.suits_blas(a) || call.mirrors(a).size() > 1) return std::nullopt;
  return open<T>(a, distribution.tile);
}

template <Scalar T>
Matrix<T> deliver(Call& call, const Tiled<T>& result, const View<T>* out, const Distribution& distribution, Op op) {
  Graph& graph = call.graph();
  if (out != nullptr) {
    graph.wait();             // A failed call leaves the view as it was.
    graph.return_borrowed();  // It may overlap an input, whose tiles must not come home over it.
    store(call, result, out->region(), op);
    return {};
  }
  const Shape shape = op == Op::none ? result.shape() : Shape{result.cols(), result.rows()};
  const Tiled<T> matrix = allocate<T>(graph, shape, distribution);
  copy(graph, result, matrix, transform_of(op));
  return Matrix<T>(own(matrix.tiles()));
}

#define INSTANTIATE(T)                                                                     \
  template void load<T>(Call&, const Region&, const Tiled<T>&, Op, Part);                  \
  template void store<T>(Call&, const Tiled<T>&, const Region&, Op);                       \
  template Tiled<T> readable<T>(Call&, const Region&, Part);                               \
  template std::optional<Tiled<T>> in_place<T>(Call&, const Region&, const Distribution&); \
  template Matrix<T> deliver<T>(Call&, const Tiled<T>&, const View<T>*, const Distribution&, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
