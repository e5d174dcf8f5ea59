#include "algorithms/blas/products.hpp"

#include <algorithm>

#include "algorithms/blas/fan_in.hpp"
#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/arithmetic.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {
namespace {

/// Whether the columns of C are so few that they had better travel than the tiles of A.
template <Scalar T>
bool stays_put(const Graph& graph, const Tiled<T>& a, const Tiled<T>& c) {
  const TileSize tile = a.distribution().tile;
  return graph.ranks().size() > 1 && 4 * c.cols() <= std::min({tile.rows, tile.cols, a.rows(), a.cols()});
}

template <Scalar T>
void add_product(Queue queue, Gemm<T> product, const Window<T>& a, const Window<T>& b, const Window<T>& c,
                 bool a_stays) {
  if (!a_stays || a.owner() == c.owner()) return queue.submit(product, a, b, c);
  const auto term = workspace<T>(c.rows, c.cols, a.owner());
  product.beta = 0;
  queue.submit(product, a, b, term);
  queue.submit(Add<T>{}, term, c);
}

/// Calls `add(queue, i, j, k)` for the blocks of op(A) op(B) that involve this rank, with their factors on the way.
template <Scalar T>
void for_each_product(Graph& graph, const OpView<T>& a, const OpView<T>& b, const Tiled<T>& c, bool a_stays,
                      const Fetch& fetch, const auto& add) {
  const Ranges is = common_cuts(c.row_ranges(), a.row_ranges());
  const Ranges js = common_cuts(c.col_ranges(), b.col_ranges());
  const Ranges ks = common_cuts(a.col_ranges(), b.row_ranges());
  for (const Cut& k : numbered(ks)) {
    const Queue queue = in_turn(graph, k.number);
    if (fetch) fetch(queue.continuation().continuation(), k);
    const BlockColumn<T> column(graph, a, k);
    const BlockColumn<T> row(graph, b.adjoint(), k);
    const TileRange blocks =
        blocks_to_write<T>(graph, is, js, {c}, by_row(graph, column.owners()), by_column(graph, row.owners()));
    // A tile that C shares would be written after its broadcast.
    const auto begins_tile = [&](const OpView<T>& x) {
      return x.matrix.tiles() != c.tiles() && (k.begin == 0 || x.ends_tile(k.begin));
    };
    if (begins_tile(a) && !a_stays) broadcast_tiles(queue, a, {0, c.rows()}, k, rows_of<T>({c}));
    if (begins_tile(b.adjoint())) {
      broadcast_tiles(queue, b.adjoint(), {0, c.cols()}, k,
                      [&](Range j) { return a_stays ? a.stored({0, a.rows()}, k) : c.col_range(j.begin, j.end); });
    }
    for (const auto [i, j] : blocks) {
      if (a.has(i, k) && b.has(k, j)) add(queue, i, j, k);
    }
  }
}

// A product undoes the steps of a solve, last first. The right side is the left one with every product turned round.
template <Scalar T>
void sweep_triangle(Graph& graph, bool solving, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b,
                    Part part, const Fetch& fetch) {
  if (!fetch && graph.ranks().size() == 1 && a.is_in_one_tile() && b.is_in_one_tile() && part.kind == Part::Kind::all) {
    if (solving) return graph.submit(Trsm<T>{action}, a.whole(), b.whole());
    return graph.submit(Trmm<T>{action}, a.whole(), b.whole());
  }
  const bool left = action.side == Side::left;
  if (!fetch && left && part.kind == Part::Kind::all && stays_put(graph, a, b)) {
    for (const Range j : b.col_ranges()) sweep_by_fan_in(graph, solving, action, a, b.col_range(j.begin, j.end));
    return;
  }
  const OpView<T> triangle{a, action.op};
  const auto wanted = [&](Range i, Range j) { return part.from(i.begin, j.begin).meets({i.size(), j.size()}); };
  const Gemm<T> update{left ? action.op : Op::none, left ? Op::none : action.op, Real<T>(solving ? -1 : 1), 1};

  const Ranges is =
      left ? common_cuts(triangle.row_ranges(), b.row_ranges()) : common_cuts(triangle.col_ranges(), b.col_ranges());
  const Ranges js = left ? b.col_ranges() : b.row_ranges();
  const Ranges cuts = common_cuts(is, diagonal_ranges(a));
  const bool forward = ((action.uplo == Uplo::lower) == (action.op == Op::none)) == left;
  const OpView<T> unknowns = transposed_if(!left, b);
  const OpView<T> coefficients = left ? triangle : triangle.adjoint();
  for (const Step k : forward == solving ? steps(graph, cuts) : steps_backwards(graph, cuts)) {
    if (fetch) fetch(k.panel(), k);
    const Range rest = forward ? Range{k.end, a.rows()} : Range{0, k.begin};
    const TileRange blocks = blocks_to_write(graph, clipped(part.kind == Part::Kind::all ? is : cuts, rest), js,
                                             unknowns, by_row(graph, [&](Range i) { return coefficients.owner(i, k); }),
                                             by_column(graph, [&](Range j) { return unknowns.owner(k, j); }));
    if (a.tiles() != b.tiles())
      broadcast_tiles(k.panel(), coefficients, forward ? Range{k.begin, rest.end} : Range{0, k.end}, k,
                      rows_of(unknowns));
    // Targets in the tile of the step's block come first or last, so it is not written between two reads of other
    // ranks. It could be after a broadcast.
    const Index border = forward ? k.end : k.begin;
    const bool has_own_tile = rest.size() > 0 && unknowns.adjoint().ends_tile(border);
    for (const Cut& j : numbered(js)) {
      if (!wanted(k, j)) continue;
      const Window<T> known = unknowns(k, j);
      if (solving) k.panel().submit(Trsm<T>{action}, a(k, k), known);
      if (has_own_tile) broadcast(k.panel(), known, unknowns.stored(rest, j));
      for (const Range i : blocks.rows(j)) {
        if (!wanted(i, j)) continue;
        const Window<T> beside = coefficients(i, k);
        k.update(i).submit(update, left ? beside : known, left ? known : beside, unknowns(i, j));
      }
      if (!solving) k.panel().submit(Trmm<T>{action}, a(k, k), known);
    }
  }
}

}  // namespace

template <Scalar T>
void multiply(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, T beta, const Tiled<T>& c,
              const Fetch& fetch) {
  if (beta == T{0}) {
    fill(graph, c);
  } else if (beta != T{1}) {  // A product of depth zero only scales.
    for (const auto [i, j] : tiles_to_write(graph, c)) {
      const Window<T> tile = c(i, j);
      graph.submit(Gemm<T>{Op::none, Op::none, 1, beta}, tile.block(0, 0, tile.rows, 0), tile.row_range(0, 0), tile);
    }
  }

  const bool a_stays = stays_put(graph, a.matrix, c) && b.matrix.tiles() != c.tiles();
  for_each_product(graph, a, b, c, a_stays, fetch, [&](Queue queue, Range i, Range j, Range k) {
    add_product(queue, Gemm<T>{a.op, b.op, alpha, 1}, a(i, k), b(k, j), c(i, j), a_stays);
  });
}

// The rows of a block that meet the diagonal get a whole product, of which the part is added.
template <Scalar T>
void add_product_to_triangle(Graph& graph, T alpha, const OpView<T>& a, const OpView<T>& b, Uplo uplo,
                             const Tiled<T>& c, Symmetry symmetry, const Fetch& fetch) {
  const bool real_diagonal = symmetry == Symmetry::hermitian;
  for_each_product(graph, a, b, c, false, fetch, [&](Queue queue, Range i, Range j, Range k) {
    for (const Range rows : clipped({i}, j)) {
      const Window<T> term = workspace<T>(rows.size(), j.size(), c.owner(rows, j));
      queue.submit(Gemm<T>{a.op, b.op, alpha, 0}, a(rows, k), b(k, j), term);
      queue.continuation().submit(Combine<T>{{1, 1, triangle(uplo).from(rows.begin, j.begin), real_diagonal}}, term,
                                  c(rows, j));
    }
    for (const Range rows : clipped({i}, uplo == Uplo::lower ? Range{j.end, c.rows()} : Range{0, j.begin}))
      queue.submit(Gemm<T>{a.op, b.op, alpha, 1}, a(rows, k), b(k, j), c(rows, j));
  });
}

template <Scalar T>
void solve_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b, Part part,
                      const Fetch& fetch) {
  sweep_triangle(graph, true, action, a, b, part, fetch);
}

template <Scalar T>
void multiply_triangular(Graph& graph, TriangularAction action, const Tiled<T>& a, const Tiled<T>& b,
                         const Fetch& fetch) {
  sweep_triangle(graph, false, action, a, b, {}, fetch);
}

#define INSTANTIATE(T)                                                                                               \
  template void multiply<T>(Graph&, T, const OpView<T>&, const OpView<T>&, T, const Tiled<T>&, const Fetch&);        \
  template void add_product_to_triangle<T>(Graph&, T, const OpView<T>&, const OpView<T>&, Uplo, const Tiled<T>&,     \
                                           Symmetry, const Fetch&);                                                  \
  template void solve_triangular<T>(Graph&, TriangularAction, const Tiled<T>&, const Tiled<T>&, Part, const Fetch&); \
  template void multiply_triangular<T>(Graph&, TriangularAction, const Tiled<T>&, const Tiled<T>&, const Fetch&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
