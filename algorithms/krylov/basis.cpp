#include "algorithms/krylov/basis.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include <tegula/error.hpp>

#include "algorithms/blas/products.hpp"
#include "algorithms/blas/thin_product.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/qr/factors.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// Four tiles or more for each rank, cut where those of A are, and tall enough for TSQR.
Distribution in_one_column(Index rows, const Distribution& of_a, Index widest) {
  const int ranks = of_a.grid.rows * of_a.grid.cols;
  const Index step = std::min(of_a.tile.rows, of_a.tile.cols);
  const Index height = std::max(std::min(std::max(of_a.tile.rows, of_a.tile.cols), rows / (4 * Index{ranks})), widest);
  return {{(height + step - 1) / step * step, 1}, {ranks, 1}, 0, 0, of_a.ranks};
}

}  // namespace

template <Scalar T>
Tiled<T> inner_products(Graph& graph, const Tiled<T>& x, const Tiled<T>& y) {
  Distribution whole = x.distribution();
  whole.tile = {x.cols(), y.cols()};
  const Tiled<T> products = allocate<T>(graph, {x.cols(), y.cols()}, whole);
  multiply_thin<T>(graph, 1, {x, Op::adjoint}, y, products);
  return products;
}

template <Scalar T>
KrylovBasis<T>::KrylovBasis(Graph& graph, Index rows, const Distribution& of_a, Index widest)
    : graph_(&graph), rows_(rows), distribution_(in_one_column(rows, of_a, widest)) {}

template <Scalar T>
Tiled<T> KrylovBasis<T>::block(Index cols) const {
  Distribution distribution = distribution_;
  distribution.tile.cols = cols;
  return allocate<T>(*graph_, {rows_, cols}, distribution);
}

template <Scalar T>
Tiled<T> KrylovBasis<T>::random_block(Index cols, std::uint64_t seed) const {
  const Tiled<T> z = block(cols);
  generate(*graph_, z, uniform<T>(seed));
  return z;
}

template <Scalar T>
Tiled<T> KrylovBasis<T>::times(const Tiled<T>& c) const {
  const Tiled<T> x = block(c.cols());
  multiply<T>(*graph_, 1, {columns(c.rows())}, {c}, 0, x);
  return x;
}

template <Scalar T>
Tiled<T> KrylovBasis<T>::project_out(const Tiled<T>& z, Index count) const {
  if (count == 0) return {};
  const Tiled<T> c = inner_products(*graph_, columns(count), z);
  multiply<T>(*graph_, -1, {columns(count)}, {c}, 1, z);
  return c;
}

template <Scalar T>
Tiled<T> KrylovBasis<T>::orthonormalized(const Tiled<T>& z) const {
  const Tiled<T> factored = clone(*graph_, z);
  const Norms sizes = largest_parts(*graph_, z, Axis::columns);
  if (std::isinf(std::ranges::max(sizes))) throw NumericalError("a Krylov vector overflows");
  scale(*graph_, factored, {}, safe_scaling<T>(sizes));
  const Tiled<T> q = block(z.cols());
  QrFactors<T>(*graph_, factored, {}, {QrMethod::tsqr}).form_q(*graph_, q);
  return q;
}

// Block Gram-Schmidt, repeated until what it takes away no longer shows in the lengths and angles. A direction that
// lies within the basis would come back from each QR, and so is given some noise to grow from.
template <Scalar T>
Tiled<T> KrylovBasis<T>::extend(const Tiled<T>& z) {
  constexpr Real<T> epsilon = std::numeric_limits<Real<T>>::epsilon();
  constexpr int most_passes = 8;
  Tiled<T> q = orthonormalized(z);
  for (int pass = 0; size_ > 0; ++pass) {
    const Norms taken = norms(*graph_, project_out(q, size_), NormKind::euclidean, Axis::columns, {}, 0).get();
    const double squares = std::inner_product(taken.begin(), taken.end(), taken.begin(), 0.0);
    if (squares <= epsilon) break;
    if (pass == most_passes) throw NumericalError("a Krylov basis cannot be extended");
    if (squares > 0.5) {
      const auto share = static_cast<Real<T>>(epsilon / std::sqrt(static_cast<double>(rows_)));
      add(*graph_, random_block(q.cols(), static_cast<std::uint64_t>((size_ * most_passes) + pass)), q, share);
      project_out(q, size_);
    }
    q = orthonormalized(q);
  }

  if (size_ + q.cols() > store_.cols()) {
    const Tiled<T> larger = block(std::min(rows_, std::max(2 * size_, size_ + (16 * q.cols()))));
    if (size_ > 0) copy(*graph_, columns(size_), larger.col_range(0, size_));
    store_ = larger;
  }
  copy(*graph_, q, store_.col_range(size_, size_ + q.cols()));
  size_ += q.cols();
  return q;
}

#define INSTANTIATE(T)           \
  template class KrylovBasis<T>; \
  template Tiled<T> inner_products<T>(Graph&, const Tiled<T>&, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
