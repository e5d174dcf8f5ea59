// The routines of <tegula/copy.hpp>.
#include <tegula/copy.hpp>

#include "algorithms/basic/operands.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
void copy(const View<const T>& from, const View<T>& to, Op op) {
  const Region& source = from.region();
  Call call("copy", {{"the source", &source}, {"the target", &to.region(), true}}, Digest().add(op));
  call.expect_shape("the target", to.region(), shape_of(source, op));
  Graph& graph = call.graph();

  if (call.aliased()) {
    const Tiled<T> held =
        allocate<T>(graph, shape_of(source), complete<T>(call, from.distribution(), shape_of(source)));
    load(call, source, held);
    deliver(call, held, &to, {}, op);
  } else {
    // A plain array takes its cuts from the other side.
    const bool source_leads = from.distribution().grid != Grid{};
    const Region& leader = source_leads ? source : to.region();
    const TileSize tile = complete<T>(call, leader.distribution(), shape_of(leader)).tile;
    const TileSize stored = is_transposed(leader) ? TileSize{tile.cols, tile.rows} : tile;
    Transform transform = transform_of(op);
    transform.transpose = transform.transpose != (is_transposed(source) != is_transposed(to.region()));
    const TileSize facing = transform.transpose ? TileSize{stored.cols, stored.rows} : stored;
    const Tiled<T> tiles = open<T>(source, source_leads ? stored : facing);
    for (const int mirror : call.mirrors(to.region())) {
      copy(graph, tiles, open<T>(to.region(), source_leads ? facing : stored, mirror), transform);
    }
  }
  graph.wait();
}

template <Scalar T>
Matrix<T> copy_of(const View<const T>& from, Op op, const Distribution& distribution) {
  Call call(op == Op::none ? "redistribute" : "adjoint", {{"A", &from.region()}}, Digest().add(distribution));
  const Shape shape = shape_of(from.region(), op);
  const Tiled<T> to = allocate<T>(call.graph(), shape, complete<T>(call, distribution, shape));
  load(call, from.region(), to, op);
  call.graph().wait();
  return Matrix<T>(own(to.tiles()));
}

template <Scalar T>
std::vector<T> gather(const View<const T>& from, int root) {
  const Context context = from.context();
  std::vector<T> entries;
  {
    Call call("gather", {{"A", &from.region()}}, Digest().add(root));
    together(call.graph().ranks(), [&] {
      if (root != every_rank && root != context.rank()) return;
      const auto count = static_cast<std::size_t>(from.rows() * from.cols());
      context.team()->reserve(
          count * sizeof(T),
          root == every_rank ? context.ranks() : 1);  // Only to learn whether it fits: the vector is the caller's.
      context.team()->unreserve(count * sizeof(T));
      entries.resize(count);
    });
  }
  copy<T>(from, view(context, entries.data(), from.rows(), from.cols(), from.rows(), {.rank = root}), Op::none);
  return entries;
}

#define INSTANTIATE(T)                                                          \
  template void copy<T>(const View<const T>&, const View<T>&, Op);              \
  template Matrix<T> copy_of<T>(const View<const T>&, Op, const Distribution&); \
  template std::vector<T> gather<T>(const View<const T>&, int);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
