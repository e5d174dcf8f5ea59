#include "algorithms/solve/doubled.hpp"

#include <algorithm>
#include <map>

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/reduction_tree.hpp"
#include "algorithms/parts/tuning.hpp"
#include "codelets/residual/residual.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

/// The sums of rows i and columns j of A x. Each rank adds the products of its tiles in a few chains of tasks.
template <Scalar T, class W>
Window<W> sum_products(Graph& graph, const OpView<T>& a, const Doubled<W>& x, double least, Range i, const Ranges& ks,
                       Range j, std::size_t chains) {
  std::map<int, std::vector<std::size_t>> turns;    // For each rank, the sum to which each of its tiles has gone.
  std::vector<std::pair<std::size_t, bool>> terms;  // For each tile, its sum, and whether it is the first there.
  Windows<W> sums;
  for (const Range k : ks) {
    const int owner = a.owner(i, k);
    std::vector<std::size_t>& taken = turns[owner];
    const bool fresh = taken.size() < chains;
    taken.push_back(fresh ? sums.size() : taken[taken.size() - chains]);
    if (fresh) sums.push_back(workspace<W>(i.size(), sum_words * j.size(), owner));
    terms.emplace_back(taken.back(), fresh);
  }
  for (const std::size_t number : tasks_on(
           graph, ks.size(), [&](std::size_t k) { return sums[terms[k].first].owner(); },
           [&](std::size_t k) { return x.high.owner(ks[k], j); })) {
    const Range k = ks[number];
    const auto [sum, fresh] = terms[number];
    graph.submit(DoubledProduct<T>{a.op, least, fresh}, a(i, k), x.high(k, j), x.low(k, j), sums[sum]);
  }
  for (const auto& children : reduction_tree(owners_of(sums), 2)) {
    Queue(graph).continuation().submit(Entrywise<AddSums, In<W>, InOut<W>>{{parts_of<W>}}, sums[children[1]],
                                       sums[children[0]]);
    sums.push_back(Window<W>(sums[children[0]]));
  }
  return sums.front();
}

}  // namespace

template <Scalar W>
Residual<W>::Residual(Graph& graph, const Tiling& tiling) {
  for (Tiled<W>* each : {&r, &terms, &error, &rounded_error}) *each = allocate<W>(graph, tiling);
}

template <Scalar W>
Residual<W> Residual<W>::rows(Range i) const {
  Residual part = *this;
  for (Tiled<W>* each : {&part.r, &part.terms, &part.error, &part.rounded_error})
    *each = each->row_range(i.begin, i.end);
  return part;
}

template <Scalar T>
void subtract_product(Graph& graph, const OpView<T>& a, const Doubled<Double<T>>& x, double least, bool subtracts_z,
                      const Tiled<Double<T>>& c, const Doubled<Double<T>>& z, const Residual<Double<T>>& residual) {
  using W = Double<T>;
  using Finish = Entrywise<FinishResidual, In<W>, In<W>, In<W>, In<W>, Out<W>, Out<W>, Out<W>, Out<W>>;
  const Ranges is = common_cuts(c.row_ranges(), a.row_ranges());
  const Ranges ks = common_cuts(a.col_ranges(), x.high.row_ranges());
  for (const Step j : steps(graph, c.col_ranges())) {
    for (const Tiled<W>& part : {x.high, x.low})
      broadcast_tiles<W>(graph, {part}, {0, part.rows()}, j, rows_of(a.adjoint()));
    for (const Range i : is) {
      Queue(graph).continuation().submit(Finish{{parts_of<W>, subtracts_z}},
                                         sum_products(graph, a, x, least, i, ks, j, tuning::residual_chains(is.size())),
                                         c(i, j), z.high(i, j), z.low(i, j), residual.r(i, j), residual.terms(i, j),
                                         residual.error(i, j), residual.rounded_error(i, j));
    }
  }
}

template <Scalar W>
Tiled<W> relative_change(Graph& graph, const Tiled<W>& dz, const Tiled<W>& z, double least, bool skips_zeros) {
  const Tiled<W> change = allocate<W>(graph, z.tiling());
  for_each_tile(graph, Entrywise<RelativeChange, In<W>, In<W>, Out<W>>{{parts_of<W>, least, skips_zeros}}, dz, z,
                change);
  return change;
}

template <Scalar W>
void correct(Graph& graph, const Tiled<W>& dz, const Tiled<W>& before, const Doubled<W>& z, bool single, double noise) {
  for_each_tile(graph, Entrywise<Correct, In<W>, In<W>, InOut<W>, InOut<W>>{{parts_of<W>, single, noise}}, dz, before,
                z.high, z.low);
}

template <Scalar W>
void weigh_by_residual(Graph& graph, const Residual<W>& residual, double roundoff, const Tiled<W>& noise) {
  for_each_tile(graph, Entrywise<WeighByResidual, In<W>, In<W>, InOut<W>>{{parts_of<W>, roundoff}}, residual.r,
                residual.terms, noise);
}

#define INSTANTIATE(T)                                                                                 \
  template void subtract_product<T>(Graph&, const OpView<T>&, const Doubled<Double<T>>&, double, bool, \
                                    const Tiled<Double<T>>&, const Doubled<Double<T>>&, const Residual<Double<T>>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(W)                                                                              \
  template struct Residual<W>;                                                                      \
  template Tiled<W> relative_change(Graph&, const Tiled<W>&, const Tiled<W>&, double, bool);        \
  template void correct(Graph&, const Tiled<W>&, const Tiled<W>&, const Doubled<W>&, bool, double); \
  template void weigh_by_residual(Graph&, const Residual<W>&, double, const Tiled<W>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)
#undef INSTANTIATE

}  // namespace tegula::detail
