#include "algorithms/blas/gemv_packing.hpp"

#include <cmath>

#include "algorithms/parts/converted.hpp"
#include "algorithms/parts/operands.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {

double overflow_threshold(const Packed& a) {
  if (a.packing == Packing::none) return HUGE_VAL;
  return a.packing == Packing::f16 ? 0x1.ffep15 : 0x1.ffp127;
}

template <Scalar T>
void load_widened(Call& call, const Packed& from, const Tiled<T>& to, Op op) {
  const Region& region = from.stack.entries;
  with_storage<T>(from, [&]<class S>() {
    if constexpr (Half<S>) {
      const auto [transform, tile] = facing(to.distribution(), region, transform_of(op));
      copy(call.graph(), converted<T>(call.graph(), open<S>(region, tile)), to, transform);
    } else {
      load(call, region, to, op);
    }
  });
}

template <Scalar T>
void store_rounded(Call& call, const Tiled<T>& from, const Packed& to, Op op) {
  Graph& graph = call.graph();
  const Region& region = to.stack.entries;
  graph.return_borrowed();  // It may overlap an input, whose tiles must not be written back over it.
  with_storage<T>(to, [&]<class S>() {
    if constexpr (Half<S>) {
      const auto [transform, tile] = facing(from.distribution(), region, transform_of(op));
      for (const int mirror : call.mirrors(region)) {
        const Tiled<S> tiles = open<S>(region, tile, mirror);
        const Tiled<T> wide = allocate<T>(graph, tiles.tiling());
        copy(graph, from, wide, transform);
        convert(graph, wide, tiles);
      }
    } else {
      store(call, from, region, op);
    }
  });
}

#define INSTANTIATE(T)                                                      \
  template void load_widened<T>(Call&, const Packed&, const Tiled<T>&, Op); \
  template void store_rounded<T>(Call&, const Tiled<T>&, const Packed&, Op);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
