// The routines of <tegula/copy.hpp>.
#include <tegula/copy.hpp>

#include <fmt/format.h>

#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/permute.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

template <Scalar T>
void copy(const View<const T>& from, const View<T>& to, Op op) {
  const Region& source = from.region();
  Call call("copy", {{"the source", &source}, {"the target", &to.region(), true}}, Digest().add(op));
  call.expect_shape("the target", to.region(), shape_of(source, op));
  Graph& graph = call.graph();

  // The side that suits the tasks better is cut as it lies, and the other is made to fit.
  const auto merit = [](const Region& a) { return is_interleaved(a) ? 0 : (a.distribution().grid == Grid{} ? 1 : 2); };
  const auto cut = [&](const Region& a, int mirror) {
    const TileSize tile = complete<T>(call, a.distribution(), shape_of(a)).tile;
    return open<T>(a, is_transposed(a) ? TileSize{tile.cols, tile.rows} : tile, mirror);
  };
  const auto seen_from = [&](const Region& a) {
    const Transform transform = transform_of(op);
    return Transform{transform.transpose != is_transposed(a), transform.conjugate};
  };

  if (call.aliased() || merit(source) + merit(to.region()) == 0) {
    const Distribution wanted = is_interleaved(source) ? Distribution{} : from.distribution();
    const Tiled<T> held = allocate<T>(graph, shape_of(source), complete<T>(call, wanted, shape_of(source)));
    load(call, source, held);
    deliver(call, held, &to, {}, op);
  } else if (merit(source) >= merit(to.region())) {
    store(call, cut(source, 0), to.region(), seen_from(source));
  } else {
    for (const int mirror : call.mirrors(to.region()))
      load(call, source, cut(to.region(), mirror), seen_from(to.region()));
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
  std::vector<T> entries;
  {
    Call call("gather", {{"A", &from.region()}}, Digest().add(root));
    const Context context = from.context();
    collective_try(call.graph().ranks(), [&] {
      if (root != every_rank && root != context.rank()) return;
      const auto count = static_cast<std::size_t>(from.rows() * from.cols());
      context.impl()->reserve(
          count * sizeof(T),
          root == every_rank ? context.ranks() : 1);  // Only to learn whether it fits: the vector is the caller's.
      context.impl()->budget().withdraw(count * sizeof(T));
      entries.resize(count);
    });
  }
  copy<T>(from, view(from.context(), entries.data(), from.rows(), from.cols(), from.rows(), {.rank = root}), Op::none);
  return entries;
}

template <Scalar T>
void permute_lines(const View<T>& a, bool rows, const std::vector<Index>& order) {
  Call call(rows ? "permute_rows" : "permute_columns", {{"A", &a.region(), true}}, Digest().add(order));
  Permutation sorted = order;
  std::ranges::sort(sorted);
  if (sorted != from_swaps(rows ? a.rows() : a.cols()))
    call.refuse(fmt::format("the order must name each {} once, counting from 0", rows ? "row" : "column"));
  const Distribution distribution = complete<T>(call, working_distribution(a.region()), shape_of(a.region()));
  const Tiled<T> work = working_matrix<T>(call, overwrite(a), distribution);
  permute(call.graph(), rows ? Axis::rows : Axis::columns, order, work);
  if (!in_place<T>(call, a.region(), distribution)) deliver(call, work, &a, {});
  call.graph().wait();
}

#define INSTANTIATE(T)                                                             \
  template void permute_lines<T>(const View<T>&, bool, const std::vector<Index>&); \
  template void copy<T>(const View<const T>&, const View<T>&, Op);                 \
  template Matrix<T> copy_of<T>(const View<const T>&, Op, const Distribution&);    \
  template std::vector<T> gather<T>(const View<const T>&, int);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
