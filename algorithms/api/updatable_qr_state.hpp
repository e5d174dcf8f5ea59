// What an `UpdatableQr` holds.
#pragma once

#include <algorithm>
#include <cmath>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/norms.hpp"
#include "algorithms/qr/givens.hpp"
#include "tiles/call.hpp"
#include "tiles/defaults.hpp"

namespace tegula::detail {

/// What R and Q^H B do not tell of the rows so far.
template <Scalar T>
struct FoldedRows {
  Index count = 0;
  Index rotated = 0;  ///< The rows that have gone through rotations, each of which rounds all of R once more.
  Norms extremes{};   ///< The least and the greatest size of those that are not zero.
  Norms residuals{};  ///< For each column of B, the norm of what has been folded out of it.

  /// Copies of the rows of A and B, as long as they make a small matrix.
  std::vector<std::pair<Tiled<T>, Tiled<T>>> kept{};

  /// Before they are folded in.
  void add(Graph& graph, const Tiled<T>& a, const Tiled<T>& b) {
    const Norms row_sizes = largest_parts(graph, a, Axis::rows);
    count += a.rows();
    std::ranges::copy_if(row_sizes, std::back_inserter(extremes), [](double size) { return size > 0; });
    if (!extremes.empty()) extremes = Norms{std::ranges::min(extremes), std::ranges::max(extremes)};
    if (!is_small({count, std::max(a.cols(), b.cols())}, sizeof(T))) return kept.clear();
    kept.emplace_back(clone(graph, a), b.empty() ? b : clone(graph, b));
  }

  void add_residuals(const Norms& left_over) {
    residuals.resize(std::max(residuals.size(), left_over.size()));
    std::ranges::transform(left_over, residuals, residuals.begin(),
                           [](double a, double b) { return std::hypot(a, b); });
  }
};

template <Scalar T>
struct UpdatableQrState {
  Reduced<T> reduced;
  FoldedRows<T> rows;
  Report report;
  Region memory = own(reduced.r.tiles());

  [[nodiscard]] Index cols() const { return reduced.r.cols(); }
  [[nodiscard]] const Distribution& distribution() const { return reduced.r.distribution(); }
  [[nodiscard]] Call::Operand operand() const { return {"the factorization", &memory}; }

  /// All of A and of B.
  [[nodiscard]] std::pair<Tiled<T>, Tiled<T>> kept_rows(Graph& graph) const {
    const Tiled<T> a = allocate<T>(graph, {rows.count, cols()}, distribution());
    const Tiled<T> b = allocate_beside(graph, a, reduced.c.cols());
    for (Index first = 0; const auto& [of_a, of_b] : rows.kept) {
      const Range place{first, first + of_a.rows()};
      copy(graph, of_a, a.row_range(place.begin, place.end));
      if (!of_b.empty()) copy(graph, of_b, b.row_range(place.begin, place.end));
      first = place.end;
    }
    return {a, b};
  }
};

}  // namespace tegula::detail
