#include "algorithms/qr/block_reflector.hpp"

#include <algorithm>

#include "algorithms/basic/entrywise.hpp"
#include "algorithms/qr/tsqr.hpp"
#include "algorithms/qr/tuning.hpp"
#include "codelets/add.hpp"
#include "codelets/factor_panel.hpp"
#include "codelets/fill.hpp"
#include "codelets/project.hpp"
#include "codelets/reconstruct.hpp"
#include "codelets/subtract.hpp"
#include "codelets/triangular.hpp"

namespace tegula::detail {
namespace {

Index height(const Ranges& rows) {
  Index sum = 0;
  for (const Range range : rows) sum += range.size();
  return sum;
}

/// Cuts a list of tiles' rows into bundles.
std::vector<Ranges> bundles(const Ranges& rows, qr_tuning::Bundle limit, TileSize tile) {
  std::vector<Ranges> all;
  for (const Range range : rows) {
    if (all.empty() || std::ssize(all.back()) == limit.tiles ||
        height(all.back()) + range.size() > limit.most_rows(tile)) {
      all.emplace_back();
    }
    all.back().push_back(range);
  }
  return all;
}

/// The rows of each rank, starting with the owner of the first.
template <Scalar T>
std::vector<Ranges> rows_by_rank(const Tiled<T>& panel) {
  std::vector<int> places;
  std::vector<Ranges> rows;
  for (const auto& [range, place] : panel.tiling().rows.pieces) {
    const auto at = static_cast<std::size_t>(std::ranges::find(places, place) - places.begin());
    if (at == places.size()) {
      places.push_back(place);
      rows.emplace_back();
    }
    rows[at].push_back(range);
  }
  return rows;
}

/// Adds the terms into the first, in a fixed order.
template <Scalar T>
Window<T> sum(Graph& graph, int priority, Windows<T> terms) {
  for (const auto& children : reduction_tree(owners_of(terms), 2)) {
    graph.submit(priority, Add<T>{}, terms[children[1]], terms[children[0]]);
    terms.push_back(Window<T>(terms[children[0]]));
  }
  return terms.front();
}

}  // namespace

template <Scalar T>
BlockReflector<T>::BlockReflector(Graph& graph, int priority, const Tiled<T>& panel, Part part) {
  const Range cols{0, panel.cols()};
  const TileSize tile = panel.distribution().tile;
  for (const Ranges& local : rows_by_rank(panel)) {
    for (const Ranges& strip : bundles(local, qr_tuning::strip, tile)) {
      strips_.push_back(workspace<T>(height(strip), panel.cols(), panel(strip.front(), cols).owner()));
      for (Index row = 0; const Ranges& group : bundles(strip, qr_tuning::group, tile)) {
        groups_.push_back({group, strips_.back().row_range(row, height(group))});
        row += height(group);
      }
    }
  }
  for_each_tile(
      [&](Range i, const Window<T>& v) { copy(graph, priority, panel(i, cols), v, {.part = part.from(i.begin, 0)}); });
}

template <Scalar T>
void BlockReflector<T>::for_each_tile(const std::function<void(Range, const Window<T>&)>& visit) const {
  for (const Group& group : groups_) {
    for (Index row = 0; const Range i : group.rows) {
      visit(i, group.v.row_range(row, i.size()));
      row += i.size();
    }
  }
}

// Several strips are factored by TSQR, and V is then recovered from its Q (Ballard, Demmel, Grigori, Jacquelin, Nguyen
// and Solomonik, 2014): with S the signs of the reflections, Q - S = V U is an LU factorization, and a stable one.
template <Scalar T>
std::pair<Window<T>, Window<T>> BlockReflector<T>::factor(Graph& graph, int priority) {
  const Index w = strips_.front().cols;
  const auto square = [&] { return workspace<T>(w, w, strips_.front().owner()); };
  const Window<T> t = square();
  const Window<T> r = square();
  if (strips_.size() == 1) {
    graph.submit(priority, FactorPanel<T>{}, strips_.front(), t, r);
    return {t, r};
  }

  Windows<T> factored;
  for (const Window<T>& strip : strips_) {
    factored.push_back(workspace<T>(strip.rows, w, strip.owner()));
    copy(graph, priority, strip, factored.back());
    graph.submit(priority, Fill<T>{factored.size() == 1 ? T{1} : T{0}, 0}, strip);
  }
  const Tsqr<T> tree(graph, priority, factored);
  copy(graph, priority, tree.r(), r, {.part = {Part::Kind::upper}});
  tree.apply(graph, priority, Op::none, strips_);

  const Window<T> u = square();
  graph.submit(priority, Reconstruct<T>{}, strips_.front().row_range(0, w), r, t, u);
  for (Index top = w; const Window<T>& strip : strips_) {
    graph.submit(priority, Trsm<T>{{Side::right, Uplo::upper, Op::none}}, u, strip.row_range(top, strip.rows - top));
    top = 0;
  }
  return {t, r};
}

template <Scalar T>
void BlockReflector<T>::write_back(Graph& graph, int priority, const Window<T>& r, const Tiled<T>& panel) const {
  const Range cols{0, panel.cols()};
  const Part below_diagonal{Part::Kind::lower, -1};
  for_each_tile([&](Range i, const Window<T>& v) {
    copy(graph, priority, v, panel(i, cols), {.part = below_diagonal.from(i.begin, 0)});
  });
  graph.submit(priority, Add<T>{}, r, panel(cols, cols));
}

template <Scalar T>
void BlockReflector<T>::apply(Graph& graph, int priority, Op op, const Window<T>& t, const Tiled<T>& c,
                              Precision precision) const {
  const Range cols{0, c.cols()};
  Windows<T> partial;
  for (const Group& group : groups_) {
    const Windows<T> stack = c(group.rows, cols);
    partial.push_back(workspace<T>(t.rows, c.cols(), stack.front().owner()));
    graph.submit(priority, Project<T>{precision}, group.v, stack, partial.back());
  }
  // What has begun goes first, while its part of C is still in the cache.
  const Window<T> w = sum(graph, priority + 1, std::move(partial));
  graph.submit(priority + 1, Trmm<T>{{Side::left, Uplo::upper, op}}, t, w);
  for (const Group& group : groups_)
    graph.submit(priority + 1, Subtract<T>{precision}, group.v, w, c(group.rows, cols));
}

template <Scalar T>
Window<T> BlockReflector<T>::gram(Graph& graph) const {
  Windows<T> partial;
  for (const Window<T>& strip : strips_) {
    partial.push_back(workspace<T>(strip.cols, strip.cols, strip.owner()));
    graph.submit(0, Project<T>{Precision::full}, strip, Windows<T>{strip}, partial.back());
  }
  return sum(graph, 0, std::move(partial));
}

#define INSTANTIATE(T) template class BlockReflector<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
