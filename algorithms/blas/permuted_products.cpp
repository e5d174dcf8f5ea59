#include "algorithms/blas/permuted_products.hpp"

#include <algorithm>

#include "algorithms/blas/products.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// The cuts and the order of one side of a matrix.
struct Lines {
  Partition cuts;
  Permutation order;
};

template <Scalar T>
Lines lines_of(const Permuted<T>& a, Axis axis) {
  Tiling tiling = a.tiles.tiling();
  return axis == Axis::rows ? Lines{std::move(tiling.rows), a.rows} : Lines{std::move(tiling.cols), a.cols};
}

Axis other_axis(Axis axis) { return axis == Axis::rows ? Axis::columns : Axis::rows; }

template <Scalar T>
Lines lines_of(const PermutedFactor<T>& a, Axis axis) {
  const bool turned = a.op != Op::none && a.triangle.kind == Part::Kind::all;
  return lines_of(a.matrix, turned ? other_axis(axis) : axis);
}

/// The lines in panels of up to that depth. Those that were on one place are dealt out over all.
Lines in_panels(const Lines& lines, Index depth, int places) {
  const auto& pieces = lines.cuts.pieces;
  const bool spread = std::ranges::any_of(pieces, [&](const auto& piece) { return piece.place != pieces[0].place; });
  Lines panels{{}, lines.order};
  for (const auto& [range, place] : pieces) {
    for (const Range panel : cut_panels({range}, depth))
      panels.cuts.pieces.push_back({panel, (spread ? place : static_cast<int>(panels.cuts.pieces.size())) % places});
  }
  return panels;
}

/// A factor beside the matrix that it updates. Only the panel that was last fetched has any memory.
template <Scalar T>
class FetchedFactor {
 public:
  /// Its panels follow one another along `axis`. Of a triangle, only `part` is wanted.
  FetchedFactor(Graph& graph, const PermutedFactor<T>& source, Axis axis, const Lines& beside, const Lines& along,
                Index depth, const Distribution& d, Part part = {})
      : source_(source), axis_(axis), part_(part) {
    const bool is_whole = source.triangle.kind == Part::Kind::all && part.kind == Part::Kind::all;
    if (is_whole && lines_of(source, axis).order == along.order &&
        lines_of(source, other_axis(axis)).order == beside.order) {
      view_ = {source.matrix.tiles, source.op};
      return;
    }
    const bool wide = axis == Axis::rows;
    const Lines panels = in_panels(along, depth, wide ? d.grid.rows : d.grid.cols);
    const Lines& rows = wide ? panels : beside;
    const Lines& cols = wide ? beside : panels;
    copy_ = {allocate<T>(graph, {{rows.cuts.extent(), cols.cuts.extent()}, rows.cuts, cols.cuts, d}, 0), rows.order,
             cols.order};
    view_ = {copy_.tiles};
    panels_ = wide ? copy_.tiles.row_ranges() : copy_.tiles.col_ranges();
  }

  [[nodiscard]] const OpView<T>& view() const { return view_; }

  void fetch(Queue queue, Range lines) {
    for (const Range panel : held_) {
      if (panel.end <= lines.begin || panel.begin >= lines.end) release(queue.graph(), panel);
    }
    const Ranges before = std::exchange(held_, {});
    std::ranges::copy_if(panels_, std::back_inserter(held_),
                         [&](Range panel) { return panel.end > lines.begin && panel.begin < lines.end; });
    for (const Range panel : held_) {
      if (std::ranges::count(before, panel) == 0) load(queue, panel);
    }
  }

 private:
  [[nodiscard]] std::pair<Range, Range> block_of(Range panel) const {
    return axis_ == Axis::rows ? std::pair(panel, Range{0, copy_.tiles.cols()})
                               : std::pair(Range{0, copy_.tiles.rows()}, panel);
  }

  void load(Queue queue, Range panel) const {
    const auto [rows, cols] = block_of(panel);
    Transform transform = transform_of(source_.op);
    transform.part = part_;
    if (const Part stored = source_.triangle; stored.kind != Part::Kind::all) {
      copy_permuted(queue, source_.matrix, copy_, rows, cols, {{.part = stored}, source_.op == Op::adjoint});
      transform.part = {stored.kind == Part::Kind::lower ? Part::Kind::strictly_upper : Part::Kind::strictly_lower};
    }
    copy_permuted(queue, source_.matrix, copy_, rows, cols, {transform});
  }

  void release(const Graph& graph, Range panel) const {
    const auto [rows, cols] = block_of(panel);
    const Tiled<T> tiles = copy_.tiles.block(rows, cols);
    for (const auto [i, j] : tiles_to_write(graph, tiles)) {
      // The calling thread gives those of a small call memory of their own, which lasts as long as they do.
      if (Tile& tile = *tiles(i, j).tile; !tile.has_origin()) tile.drop();
    }
  }

  PermutedFactor<T> source_;
  Axis axis_;
  Part part_;
  Permuted<T> copy_;
  OpView<T> view_;
  Ranges panels_;
  Ranges held_;
};

/// Calls `submit(x, y, fetch)` with the factors of a product that is added to C. Their inner order is that of one that
/// is permuted there, whose panels then start on the ranks that have them.
template <Scalar T>
void with_factors(Graph& graph, const PermutedFactor<T>& a, const PermutedFactor<T>& b, const Permuted<T>& c,
                  Index depth, const auto& submit) {
  const Lines of_a = lines_of(a, Axis::columns);
  const Lines inner = of_a.order.empty() ? lines_of(b, Axis::rows) : of_a;
  const Distribution& d = c.tiles.distribution();
  FetchedFactor<T> x(graph, a, Axis::columns, lines_of(c, Axis::rows), inner, depth, d);
  FetchedFactor<T> y(graph, b, Axis::rows, lines_of(c, Axis::columns), inner, depth, d);
  submit(x.view(), y.view(), [&](Queue queue, Range k) {
    x.fetch(queue, k);
    y.fetch(queue, k);
  });
}

}  // namespace

template <Scalar T>
void multiply(Graph& graph, T alpha, const PermutedFactor<T>& a, const PermutedFactor<T>& b, T beta,
              const Permuted<T>& c, Index depth) {
  with_factors(graph, a, b, c, depth, [&](const OpView<T>& x, const OpView<T>& y, const Fetch& fetch) {
    multiply(graph, alpha, x, y, beta, c.tiles, fetch);
  });
}

template <Scalar T>
void add_product_to_triangle(Graph& graph, T alpha, const PermutedFactor<T>& a, const PermutedFactor<T>& b, Uplo uplo,
                             Symmetry symmetry, const Tiled<T>& c, Index depth) {
  with_factors(graph, a, b, {c}, depth, [&](const OpView<T>& x, const OpView<T>& y, const Fetch& fetch) {
    add_product_to_triangle(graph, alpha, x, y, uplo, c, symmetry, fetch);
  });
}

// Tiles travel whole, so those of the triangle are kept short.
template <Scalar T>
void apply_triangle(Graph& graph, bool solving, TriangularAction action, const Permuted<T>& a, const Tiled<T>& b,
                    Index depth) {
  const bool left = action.side == Side::left;
  const Op op = std::exchange(action.op, Op::none);
  if (op != Op::none) action.uplo = action.uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
  const Partition cuts = lines_of(Permuted<T>{b}, left ? Axis::rows : Axis::columns).cuts;
  const Lines beside{cuts.slice({0, cuts.extent()}, 4 * depth), {}};
  Lines along{beside.cuts, {}};
  for (auto& piece : along.cuts.pieces) piece.place = 0;
  FetchedFactor<T> t(graph, {a, op}, left ? Axis::columns : Axis::rows, beside, along, depth, b.distribution(),
                     triangle(action.uplo));
  const Fetch fetch = [&](Queue queue, Range k) { t.fetch(queue, k); };
  if (solving) return solve_triangular(graph, action, t.view().matrix, b, {}, fetch);
  multiply_triangular(graph, action, t.view().matrix, b, fetch);
}

#define INSTANTIATE(T)                                                                                            \
  template void multiply<T>(Graph&, T, const PermutedFactor<T>&, const PermutedFactor<T>&, T, const Permuted<T>&, \
                            Index);                                                                               \
  template void add_product_to_triangle<T>(Graph&, T, const PermutedFactor<T>&, const PermutedFactor<T>&, Uplo,   \
                                           Symmetry, const Tiled<T>&, Index);                                     \
  template void apply_triangle<T>(Graph&, bool, TriangularAction, const Permuted<T>&, const Tiled<T>&, Index);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
