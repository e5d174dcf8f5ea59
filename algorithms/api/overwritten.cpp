#include "algorithms/api/overwritten.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/parts/send_buffers.hpp"

namespace tegula::detail {
namespace {

bool takes_wide_tiles(const Call& call, const Region& a) {
  return has_local_arrays(a) && call.suits_blas(a) && a.rows > 0 && a.cols > 0;
}

/// Collective. Waits, and throws `ResourceError` unless every rank has room for the panels of a few steps, on both
/// sides.
template <Scalar T>
void expect_room(Call& call, const Tiled<T>& a, bool has_factors = false) {
  const auto& [tile, grid, p, q, ranks] = a.distribution();
  const Index width =
      std::min(std::max(tuning::product_depth(call.schedule(), a.distribution()), std::min(tile.rows, tile.cols)),
               has_factors ? INT64_MAX : std::min(a.rows(), a.cols()));
  const auto bytes =
      static_cast<std::size_t>(6 * width * ((a.rows() / grid.rows) + (a.cols() / grid.cols))) * sizeof(T);
  ContextImpl& context = *call.graph().context();
  call.graph().wait();
  collective_try(context.ranks(), [&] {
    context.reserve(bytes, grid.rows * grid.cols);
    context.budget().withdraw(bytes);
  });
}

void interruptibly(Graph& graph, const auto& write) {
  try {
    write();
    graph.write_back();
    graph.wait();
  } catch (const ResourceError& error) {
    throw lapack::Interrupted(error.what());
  }
}

}  // namespace

template <Scalar T>
Distribution tiles_for(const Call& call, const Region& a, TileSize asked) {
  Distribution wanted = overridden(a.distribution(), asked, {});
  if (has_local_arrays(a)) wanted.tile = asked;
  return complete<T>(call, wanted, shape_of(a));
}

template <Scalar T>
Permuted<T> read_where_it_lies(Call& call, const Region& a, TileSize tile, Part part) {
  if (takes_wide_tiles(call, a)) return tiles_over_blocks<T>(a, whole_blocks(a, tile));
  return {readable<T>(call, a, part)};
}

// If there is one anywhere, strips in the natural order show whether it is in the part.
template <Scalar T>
void check_permuted(Call& call, std::string_view name, const Region& region, const Permuted<T>& a, Part part) {
  if (a.rows.empty() && a.cols.empty()) return (void)check_input(call, a.tiles, {name}, part);
  if (std::ranges::all_of(largest_parts(call.graph(), a.tiles, Axis::columns), is_finite<double>)) return;
  const Distribution d = complete<T>(call, {}, shape_of(region));
  for (const Range j : even_cuts({0, region.cols}, d.tile.cols * d.grid.cols)) {
    const Tiled<T> strip = allocate<T>(call.graph(), {region.rows, j.size()}, d);
    load(call, region.block(0, j.begin, region.rows, j.size()), strip, Op::none, part.from(0, j.begin));
    check_input(call, strip, {name, false, j.begin});
  }
}

template <Scalar T>
void overwrite_in_place(Call& call, const Overwritten& a, const std::function<void(const Permuted<T>&)>& work) {
  Graph& graph = call.graph();
  if (a.region.rows == 0 || a.region.cols == 0) return;
  Permuted<T> lying;
  if (!call.aliased() && takes_wide_tiles(call, a.region)) {
    lying = tiles_over_blocks<T>(a.region, whole_blocks(a.region, a.tile));
  } else {
    const Distribution d = complete<T>(
        call, overridden(working_distribution(a.region), a.region.storage->buffer ? a.tile : TileSize{}, {}),
        shape_of(a.region));
    const auto direct = call.aliased() ? std::nullopt : in_place<T>(call, a.region, d);
    lying = {direct ? *direct : allocate<T>(graph, shape_of(a.region), d)};
    if (!direct) {
      load(call, a.region, lying.tiles);
      work(lying);
      return store_part(call, lying.tiles, Op::none, a.region, {});
    }
  }
  const Permuted<T> wanted{lying.tiles, a.natural_rows ? Permutation{} : lying.rows,
                           a.natural_cols ? Permutation{} : lying.cols};
  expect_room(call, lying.tiles, a.has_factors);
  std::exception_ptr refusal;
  interruptibly(graph, [&] {
    reorder(graph, lying, wanted, a.part);
    try {
      work(wanted);
    } catch (const InvalidArgument&) {
      refusal = std::current_exception();
    } catch (const NumericalError&) {
      refusal = std::current_exception();
    }
    graph.next_stage("output");
    reorder(graph, wanted, lying, a.part);
  });
  if (refusal) std::rethrow_exception(refusal);
}

template <Scalar T>
void store_part(Call& call, const Tiled<T>& from, Op op, const Region& to, Part part) {
  Graph& graph = call.graph();
  const bool is_all = part.kind == Part::Kind::all;
  Permuted<T> target;
  if (takes_wide_tiles(call, to) && !is_all) {
    target = tiles_over_blocks<T>(to, whole_blocks(to, tiles_for<T>(call, to, {}).tile));
  } else if (!is_all) {
    target = {allocate<T>(graph, shape_of(to), complete<T>(call, working_distribution(to), shape_of(to)))};
    load(call, to, target.tiles);
  }
  expect_room(call, from);
  graph.return_borrowed();  // An input may overlap it, whose tiles must not be written back over it.
  interruptibly(graph, [&] {
    if (is_all) return store(call, from, to, op);
    const PermutedCopy how{{transform_of(op).transpose, transform_of(op).conjugate, part}};
    const Distribution& d = target.tiles.distribution();
    for (const Cut& j : numbered(even_cuts({0, to.cols}, d.tile.cols * d.grid.cols)))
      copy_permuted<T>(in_turn(graph, j.number), {from}, target, {0, to.rows}, j, how);
    if (!takes_wide_tiles(call, to)) store(call, target.tiles, to);
  });
}

#define INSTANTIATE(T)                                                                                            \
  template Distribution tiles_for<T>(const Call&, const Region&, TileSize);                                       \
  template Permuted<T> read_where_it_lies<T>(Call&, const Region&, TileSize, Part);                               \
  template void check_permuted<T>(Call&, std::string_view, const Region&, const Permuted<T>&, Part);              \
  template void overwrite_in_place<T>(Call&, const Overwritten&, const std::function<void(const Permuted<T>&)>&); \
  template void store_part<T>(Call&, const Tiled<T>&, Op, const Region&, Part);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
