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
  void see_rows(Graph& graph, const Tiled<T>& a, Range rows) {
    const Part lower = triangle(Uplo::lower);
    const Future<Norms> left =
        norms(graph, a.block(rows, {0, rows.end}), NormKind::largest_part, Axis::rows, lower.from(rows.begin, 0));
    see_entries(rows.begin, largest_parts(graph, a.block({rows.begin, a.rows()}, rows), Axis::columns, lower));
    see_entries(rows.begin, left.get());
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

/// About the entries on the even diagonal of B. The first is the square of its factor's, and none is under that square.
template <Scalar T>
double unit_of(Graph& graph, const CholeskyFactor<T>& b) {
  double unit = 0;
  for (const T x : diagonal(graph, b.packed()).get()) unit = std::max(unit, std::pow(std::real(x), 2.0));
  return unit;
}

}  // namespace

template <Scalar T>
std::optional<Grading<T>> find_grading(Graph& graph, const Tiled<T>& a, const Norms& sizes,
                                       const CholeskyFactor<T>* b) {
  const double largest = std::ranges::max(sizes);
  const double bound = largest / tuning::widest_ungraded<T>;
  RowScales rows(sizes, largest);
  if (const Range doubtful = rows.under(bound); doubtful.size() > 0) rows.see_diagonal(graph, a, doubtful);
  if (const Range doubtful = rows.under(bound); doubtful.size() > 0) rows.see_rows(graph, a, doubtful);
  if (rows.least() >= bound) return std::nullopt;

  rows.see_diagonal(graph, a, {0, a.rows()});
  rows.see_rows(graph, a, {0, a.rows()});
  const double unit = b == nullptr ? 1 : unit_of(graph, *b);
  const int exponent = tuning::graded_exponent<T> - std::ilogb(largest) + std::min(std::ilogb(unit), 0);
  const double least = std::max(std::ldexp(rows.least(), exponent), std::numeric_limits<double>::min());
  Norms scales = rows.get();
  for (double& scale : scales) scale = std::max(std::ldexp(scale, exponent), least);

  const Tiled<T> whole = clone(graph, a, {.part = triangle(Uplo::lower)});
  scale(graph, whole, {}, Exponents(sizes.size(), exponent));
  mirror(graph, whole, Uplo::lower);
  return Grading<T>{whole, exponent, std::move(scales), least / unit};
}

#define INSTANTIATE(T) \
  template std::optional<Grading<T>> find_grading<T>(Graph&, const Tiled<T>&, const Norms&, const CholeskyFactor<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
