#include "algorithms/parts/operands.hpp"

#include <fmt/format.h>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/interleaved.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

std::pair<Transform, TileSize> facing(const Distribution& matrix, const Region& region, Transform transform) {
  transform.transpose = transform.transpose != is_transposed(region);
  return {transform, transform.transpose ? TileSize{matrix.tile.cols, matrix.tile.rows} : matrix.tile};
}

template <Scalar T>
void load(Call& call, const Region& from, const Tiled<T>& to, Transform wanted) {
  const auto [transform, tile] = facing(to.distribution(), from, wanted);
  if (is_interleaved(from)) return copy_from_interleaved(call.graph(), from, to, transform);
  copy(call.graph(), open<T>(from, tile), to, transform);
}

template <Scalar T>
void store(Call& call, const Tiled<T>& from, const Region& to, Transform wanted) {
  const auto [transform, tile] = facing(from.distribution(), to, wanted);
  if (is_interleaved(to)) return copy_to_interleaved(call.graph(), from, to, transform);
  for (const int mirror : call.mirrors(to)) copy(call.graph(), from, open<T>(to, tile, mirror), transform);
}

template <Scalar T>
Tiled<T> readable(Call& call, const Region& a, Part part) {
  const Distribution distribution = complete<T>(call, working_distribution(a), shape_of(a));
  if (call.suits_blas(a) && working_distribution(a) == a.distribution()) return open<T>(a, distribution.tile);
  const Tiled<T> copied = allocate<T>(call.graph(), shape_of(a), distribution);
  load(call, a, copied, Op::none, part);
  return copied;
}

template <Scalar T>
std::optional<Tiled<T>> in_place(Call& call, const Region& a, const Distribution& distribution) {
  Distribution has = a.storage->distribution;
  if (has.grid == Grid{}) {  // A plain array, which can be cut anywhere.
    has = a.storage->buffer->blocks.distribution;
    has.tile = distribution.tile;
  } else if (a.storage->buffer && has.grid.rows == 1) {  // So can whole columns.
    has.tile.rows = std::min(has.tile.rows, distribution.tile.rows);
  }
  if (has != distribution || !call.suits_blas(a) || call.mirrors(a).size() > 1) return std::nullopt;
  return open<T>(a, distribution.tile);
}

template <Scalar T>
Tiled<T> working_matrix(Call& call, const Input<T>& a, const Distribution& distribution, Op op, Part part) {
  if (a.expendable && op == Op::none) {
    if (const auto own = in_place<T>(call, a.region, distribution)) return *own;
  }
  const Tiled<T> copied = allocate<T>(call.graph(), shape_of(a.region, op), distribution);
  load(call, a.region, copied, op, part);
  return copied;
}

bool overlap(Call& call, const Region* a, const Region* b) {
  if (a == nullptr || b == nullptr) return false;
  std::array<Index, 1> any{may_overlap(*a, *b) ? 1 : 0};
  call.graph().ranks().max(any);
  return any[0] != 0;
}

void check_system(const Call& call, Shape a, const Region& b, const Region* x) {
  if (b.rows != a.rows) call.refuse(fmt::format("A has {} rows, but B has {}", a.rows, b.rows));
  if (x != nullptr) call.expect_shape("X", *x, {a.cols, b.cols});
}

template <Scalar T>
Tiled<T> load_right_hand_side(Call& call, const Tiled<T>& like, const Region& b) {
  const Tiled<T> c = allocate_beside(call.graph(), like, b.cols);
  load(call, b, c.row_range(0, b.rows));
  check_input(call, c.row_range(0, b.rows), {"B"});
  return c;
}

template <Scalar T>
Matrix<T> deliver(Call& call, const Tiled<T>& result, const View<T>* out, const Distribution& distribution, Op op) {
  Graph& graph = call.graph();
  if (out != nullptr) {
    graph.wait();             // A failed call leaves the view as it was.
    graph.return_borrowed();  // It may overlap an input, whose tiles must not be written back over it.
    store(call, result, out->region(), op);
    return {};
  }
  const Shape shape = op == Op::none ? result.shape() : Shape{result.cols(), result.rows()};
  const Tiled<T> matrix = allocate<T>(graph, shape, distribution);
  copy(graph, result, matrix, transform_of(op));
  return Matrix<T>(own(matrix.tiles()));
}

template <Scalar T>
Matrix<T> deliver_checked(Call& call, const Tiled<T>& result, std::string_view what, const View<T>* out,
                          const Distribution& distribution) {
  check_result(call, result, what);
  Matrix<T> matrix = deliver(call, result, out, distribution);
  call.graph().wait();
  return matrix;
}

template <Scalar T>
Matrix<T> produce(Call& call, Shape shape, const View<T>* out, const Distribution& distribution,
                  const std::type_identity_t<std::function<void(const Tiled<T>&)>>& write) {
  std::optional<Tiled<T>> direct;
  if (out != nullptr) call.expect_shape("the view", out->region(), shape);
  if (out != nullptr && !call.aliased())
    direct = in_place<T>(call, out->region(), complete<T>(call, working_distribution(out->region()), shape));
  const Tiled<T> result = direct ? *direct : allocate<T>(call.graph(), shape, distribution);
  write(result);
  if (out != nullptr && !direct) deliver(call, result, out, {});
  call.graph().write_back();
  call.graph().wait();
  return out == nullptr ? Matrix<T>(own(result.tiles())) : Matrix<T>();
}

template <Scalar T>
Matrix<T> produce_beside(Call& call, const Tiled<T>& like, Index cols, const View<T>* out, const Distribution& wanted,
                         const std::type_identity_t<std::function<void(const Tiled<T>&)>>& write) {
  const Shape shape{like.rows(), cols};
  Distribution distribution = like.distribution();
  distribution.tile.cols = wanted.tile.cols;
  distribution = complete<T>(call, distribution, shape);
  const View<T> leading = out == nullptr ? View<T>() : out->block(0, 0, shape.rows, cols);
  return produce(call, shape, out == nullptr ? nullptr : &leading, distribution, [&](const Tiled<T>& to) {
    if (to.tiling().same_rows(like.tiling())) return write(to);
    const Tiled<T> beside = allocate_beside(call.graph(), like, cols);
    write(beside);
    copy(call.graph(), beside, to);
  });
}

#define INSTANTIATE(T)                                                                                     \
  template Matrix<T> produce_beside<T>(Call&, const Tiled<T>&, Index, const View<T>*, const Distribution&, \
                                       const std::function<void(const Tiled<T>&)>&);                       \
  template Tiled<T> working_matrix<T>(Call&, const Input<T>&, const Distribution&, Op, Part);              \
  template Tiled<T> load_right_hand_side<T>(Call&, const Tiled<T>&, const Region&);                        \
  template Matrix<T> deliver_checked<T>(Call&, const Tiled<T>&, std::string_view, const View<T>*,          \
                                        const Distribution&);                                              \
  template Matrix<T> produce<T>(Call&, Shape, const View<T>*, const Distribution&,                         \
                                const std::function<void(const Tiled<T>&)>&);                              \
  template void load<T>(Call&, const Region&, const Tiled<T>&, Transform);                                 \
  template void store<T>(Call&, const Tiled<T>&, const Region&, Transform);                                \
  template Tiled<T> readable<T>(Call&, const Region&, Part);                                               \
  template std::optional<Tiled<T>> in_place<T>(Call&, const Region&, const Distribution&);                 \
  template Matrix<T> deliver<T>(Call&, const Tiled<T>&, const View<T>*, const Distribution&, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
