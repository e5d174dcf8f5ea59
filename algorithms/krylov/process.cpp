#include "algorithms/krylov/process.hpp"

#include "algorithms/blas/products.hpp"
#include "algorithms/eigh/solvers.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/svd/decomposition.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

template <Scalar T>
Tiled<T> image(const Operator<T>& a, const Tiled<T>& x, const KrylovBasis<T>& space) {
  const Tiled<T> y = space.block(x.cols());
  a(x, y);
  return y;
}

}  // namespace

template <Scalar T>
void KrylovProcess<T>::widen(const Tiled<T>& z) {
  const Index first = size();
  basis_.extend(z);
  w_ = basis_.block(basis_.size() - first);
  copy(graph(), basis_.columns(basis_.size()).col_range(first, basis_.size()), w_);
}

template <Scalar T>
void KrylovProcess<T>::step() {
  const auto [columns, z] = multiply_w();
  columns_.push_back(columns);
  w_ = basis_.extend(z);
  e_ = inner_products(graph(), w_, z);
}

template <Scalar T>
Tiled<T> KrylovProcess<T>::projected(Op op) const {
  const Shape shape{size(), size()};
  const OpView<T> all{allocate<T>(graph(), shape, complete<T>(call(), {}, shape)), op};
  fill(graph(), all.matrix);
  for (const Tiled<T>& columns : columns_) {
    copy(graph(), columns, all.stored({0, columns.rows()}, {columns.rows() - columns.cols(), columns.rows()}),
         transform_of(op));
  }
  return all.matrix;
}

template <Scalar T>
Tiled<T> KrylovProcess<T>::couplings(const RitzPairs<T>& all) const {
  const Tiled<T>& s = all.left.empty() ? all.right : all.left;
  const Tiled<T> products = allocate<T>(graph(), {e_.rows(), size()}, s.distribution());
  multiply<T>(graph(), 1, {e_}, {s.row_range(size() - e_.cols(), size())}, 0, products);
  return products;
}

template <Scalar T>
RitzPairs<T> KrylovProcess<T>::form(const RitzPairs<T>& all, Index count) const {
  return {{all.values.begin(), all.values.begin() + count}, basis_.times(all.right.col_range(0, count))};
}

template <Scalar T>
Norms KrylovProcess<T>::distances(const Tiled<T>& y, const Tiled<T>& x, const std::vector<double>& values) const {
  const Tiled<T> stretched = clone(graph(), x);
  multiply_lines(graph(), stretched, Axis::columns, std::vector<T>(values.begin(), values.end()));
  add(graph(), stretched, y, -1);
  return norms(graph(), y, NormKind::euclidean, Axis::columns).get();
}

template <Scalar T>
Tiled<T> Lanczos<T>::apply(const Tiled<T>& x) const {
  return image(a_, x, this->basis());
}

template <Scalar T>
std::pair<Tiled<T>, Tiled<T>> Lanczos<T>::multiply_w() {
  const Tiled<T> z = apply(this->w());
  return {this->basis().project_out(z, this->basis().size()), z};
}

template <Scalar T>
RitzPairs<T> Lanczos<T>::rayleigh_ritz() const {
  Graph& graph = this->graph();
  const Tiled<T> t = this->projected(Op::adjoint);
  const int exponent = scale_into_range(graph, t, largest_parts(graph, t, Axis::columns));
  const Stages stages = Stages::unnamed(this->call());
  TwoStageEigh<T> solver(stages, {t, exponent, {0, t.rows()}, t.distribution()}, {});
  const RitzPairs<T> all{{solver.values().rbegin(), solver.values().rend()}, allocate<T>(graph, t.tiling())};
  solver.form(stages, all.right);
  permute(graph, Axis::columns, backwards(t.rows()), all.right);
  return all;
}

template <Scalar T>
Norms Lanczos<T>::residuals(const RitzPairs<T>& pairs) const {
  return this->distances(apply(pairs.right), pairs.right, pairs.values);
}

template <Scalar T>
Tiled<T> GolubKahan<T>::apply(const Tiled<T>& x) const {
  return image(adjoint_, image(a_, x, left_), this->basis());
}

template <Scalar T>
std::pair<Tiled<T>, Tiled<T>> GolubKahan<T>::multiply_w() {
  const Tiled<T> y = image(a_, this->w(), left_);
  const Tiled<T> rest = clone(this->graph(), y);
  left_.project_out(rest, left_.size());
  const Tiled<T> z = image(adjoint_, left_.extend(rest), this->basis());
  this->basis().project_out(z, this->basis().size());
  return {inner_products(this->graph(), left_.columns(left_.size()), y), z};
}

template <Scalar T>
RitzPairs<T> GolubKahan<T>::rayleigh_ritz() const {
  Graph& graph = this->graph();
  const Tiled<T> b = this->projected(Op::none);
  const SvdSettings settings{Op::none, {}, {QrMethod::householder, b.distribution()}, std::nullopt};
  Decomposition<T> solver(Stages::unnamed(this->call()), b, largest_parts(graph, b, Axis::columns), settings,
                          {.count = b.cols(), .left = true, .right = true});
  return {{solver.values().begin(), solver.values().end()},
          formed(graph, solver, cpu::Basis::right, b.cols()),
          formed(graph, solver, cpu::Basis::left, b.cols())};
}

template <Scalar T>
RitzPairs<T> GolubKahan<T>::form(const RitzPairs<T>& all, Index count) const {
  RitzPairs<T> pairs = KrylovProcess<T>::form(all, count);
  pairs.left = left_.times(all.left.col_range(0, count));
  return pairs;
}

// The other residual, of A Q = P B, is only the rounding of one projection.
template <Scalar T>
Norms GolubKahan<T>::residuals(const RitzPairs<T>& pairs) const {
  return this->distances(image(adjoint_, pairs.left, this->basis()), pairs.right, pairs.values);
}

#define INSTANTIATE(T)             \
  template class KrylovProcess<T>; \
  template class Lanczos<T>;       \
  template class GolubKahan<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
