#include "algorithms/eigh/grading.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/eigh/tuning.hpp"
#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Lower bounds on the scales of the rows, which rise as more entries are seen.
class RowScales {
 public:
  RowScales(const Norms& sizes, double largest) : scales_(sizes.size()), largest_(largest) { see_entries(0, sizes); }

  [[nodiscard]] const Norms& get() const { return scales_; }

  /// From the first row to the last whose scale may be under the bound.
  [[nodiscard]] Range under(double bound) const {
    Range rows{0, std::ssize(scales_)};
    while (rows.size() > 0 && scales_.begin()[rows.begin] >= bound) ++rows.begin;
    while (rows.size() > 0 && scales_.begin()[rows.end - 1] >= bound) --rows.end;
    return rows;
  }

  /// The least that is not zero.
  [[nodiscard]] double least() const {
    double least = largest_;
    for (const double scale : scales_) least = scale > 0 ? std::min(least, scale) : least;
    return least;
  }

  template <Scalar T>
  void see_diagonal(Graph& graph, const Tiled<T>& a, Range rows) {
    for (Index i = rows.begin; const T x : diagonal(graph, a.block(rows, rows)).get())
      raise(i++, std::abs(std::real(x)));
  }

  template <Scalar T>
  void see_rows(Graph& graph, const Tiled<T>& a, Uplo uplo, Range rows) {
    const Range all{0, a.rows()};
    const Future<Norms> across =
        norms(graph, a.block(rows, all), NormKind::largest_part, Axis::rows, triangle(uplo).from(rows.begin, 0));
    see_entries(rows.begin,
                largest_parts(graph, a.block(all, rows), Axis::columns, triangle(uplo).from(0, rows.begin)));
    see_entries(rows.begin, across.get());
  }

 private:
  void raise(Index row, double scale) { scales_.begin()[row] = std::max(scales_.begin()[row], scale); }

  void see_entries(Index row, const Norms& sizes) {
    for (const double size : sizes)
      raise(row++, size > 0 ? std::max(size * (size / largest_), std::numeric_limits<double>::denorm_min()) : 0);
  }

  Norms scales_;
  double largest_;
};

/// Those of a triangle, as far as it takes to tell whether it is graded. Nothing if it is not.
template <Scalar T>
std::optional<RowScales> scales_if_graded(Graph& graph, const Tiled<T>& a, Uplo uplo, const Norms& sizes) {
  const double largest = std::ranges::max(sizes);
  const double bound = largest / tuning::widest_ungraded<T>;
  RowScales rows(sizes, largest);
  if (const Range doubtful = rows.under(bound); doubtful.size() > 0) rows.see_diagonal(graph, a, doubtful);
  if (const Range doubtful = rows.under(bound); doubtful.size() > 0) rows.see_rows(graph, a, uplo, doubtful);
  return rows.least() < bound ? std::optional(std::move(rows)) : std::nullopt;
}

}  // namespace

template <Scalar T>
bool is_graded(Graph& graph, const Tiled<T>& a, Uplo uplo, const Norms& sizes) {
  return scales_if_graded(graph, a, uplo, sizes).has_value();
}

template <Scalar T>
std::optional<Grading<T>> find_grading(Graph& graph, const Tiled<T>& a, const Norms& sizes,
                                       const Orthogonalizer<T>* b) {
  std::optional<RowScales> found = scales_if_graded(graph, a, Uplo::lower, sizes);
  if (!found) return std::nullopt;
  RowScales& rows = *found;
  rows.see_diagonal(graph, a, {0, a.rows()});
  rows.see_rows(graph, a, Uplo::lower, {0, a.rows()});
  const double largest = std::ranges::max(sizes);
  const double unit = b == nullptr ? 1 : b->unit(graph);
  const int exponent = tuning::graded_exponent<T> - std::ilogb(largest) + std::min(std::ilogb(unit), 0);
  const double least = std::max(std::ldexp(rows.least(), exponent), std::numeric_limits<double>::min());
  Norms scales = rows.get();
  for (double& scale : scales) scale = std::max(std::ldexp(scale, exponent), least);

  const Tiled<T> whole = clone(graph, a, {.part = triangle(Uplo::lower)});
  scale(graph, whole, {}, Exponents(sizes.size(), exponent));
  mirror(graph, whole, Uplo::lower);
  return Grading<T>{whole, exponent, std::move(scales), least / unit};
}

#define INSTANTIATE(T)                                                                                                 \
  template std::optional<Grading<T>> find_grading<T>(Graph&, const Tiled<T>&, const Norms&, const Orthogonalizer<T>*); \
  template bool is_graded<T>(Graph&, const Tiled<T>&, Uplo, const Norms&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
