#include "algorithms/eigh/extreme_pairs.hpp"

#include "algorithms/blas/products.hpp"
#include "algorithms/blas/thin_product.hpp"
#include "algorithms/eigh/grading.hpp"
#include "algorithms/krylov/options.hpp"
#include "algorithms/parts/stored.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

// A reduction runs at two thirds of the rate of products. The substitutions with B's factor run at a third.
KrylovCosts costs_of_eigh(Index n, bool generalized) {
  const double entries = Shape{n, n}.area();
  const double direct = (1.5 * flops::eigh(n, 0)) + (generalized ? 3 * flops::cholesky(n) : 0);
  return {(generalized ? 4 : 1) * entries, static_cast<double>(n), direct};
}

/// X = op(L) X or op(L)^-1 X, by way of a copy beside L.
template <Scalar T>
void through_factor(Graph& graph, const CholeskyFactor<T>& b, bool inverse, Op op, const Tiled<T>& from,
                    const Tiled<T>& to) {
  const Tiled<T> beside = allocate_beside(graph, b.packed(), from.cols());
  copy(graph, from, beside);
  if (inverse) solve_triangular(graph, b.l(op), b.packed(), beside);
  if (!inverse) multiply_triangular(graph, b.l(op), b.packed(), beside);
  copy(graph, beside, to);
}

}  // namespace

template <Scalar T>
KrylovEigh<T>::KrylovEigh(Call& call, const EighOptions& options, Index order, Range places, bool generalized)
    : call_(&call),
      options_(&options),
      lowest_(places.end <= order - places.begin),
      places_(lowest_ ? places : Range{order - places.end, order - places.begin}),
      iteration_(call, {places_.end,
                        {order, order},
                        costs_of_eigh(order, generalized),
                        options.method == EighMethod::krylov,
                        options.tolerance,
                        check_krylov_options<T>(call, options, order, Axis::columns)}),
      worth_trying_((options.method == EighMethod::krylov ||
                     (options.method == EighMethod::automatic && options.jacobi == JacobiOptions{})) &&
                    places.size() > 0 && iteration_.is_worth_trying()) {
  if (options.method == EighMethod::krylov && !std::holds_alternative<IndexRange>(options.subset))
    call.refuse("the method krylov needs a range of indices");
}

template <Scalar T>
Operator<T> KrylovEigh<T>::operator_of(const Tiled<T>& a, Uplo uplo, const KrylovBasis<T>& basis, int exponent) const {
  Graph& graph = call_->graph();
  const auto operand = std::make_shared<HermitianOperand<T>>(graph, a, uplo, basis.block(1).row_ranges());
  const auto product = [&graph, operand, sign = Real<T>(lowest_ ? -1 : 1)](const Tiled<T>& x, const Tiled<T>& y) {
    operand->multiply_thin(graph, sign, x, y);
  };
  return scaled_operator<T>(graph, product, exponent);
}

template <Scalar T>
bool KrylovEigh<T>::solve(const Region& a) {
  Graph& graph = call_->graph();
  const Stored<T> stored(*call_, a, Access::read);
  const Tiled<T>& tiles = stored.tiles();
  conjugated_ = stored.transposed();
  const Uplo uplo = (options_->uplo == Uplo::lower) != conjugated_ ? Uplo::lower : Uplo::upper;
  const Norms sizes = check_input(*call_, tiles, {"A", conjugated_}, triangle(uplo));
  const double largest = std::ranges::max(sizes);

  bool solved = false;
  if (largest > 0 && (options_->method == EighMethod::krylov || !is_graded(graph, tiles, uplo, sizes))) {
    const KrylovBasis<T> basis = iteration_.empty_basis(graph, a.rows, tiles.distribution());
    const Tiled<T> start = load_start<T>(*call_, options_->start, basis, {.conjugate = conjugated_});
    exponent_ = safe_exponent_of<T>(sizes);
    solved = run(basis, operator_of(tiles, uplo, basis, exponent_), start, sizes);
  }
  graph.wait();
  graph.return_borrowed();  // The direct method may work in other tiles of the same memory.
  return solved;
}

template <Scalar T>
bool KrylovEigh<T>::solve(const Tiled<T>& a, const Norms& sizes, int exponent, const CholeskyFactor<T>& b) {
  Graph& graph = call_->graph();
  const double largest = std::ranges::max(sizes);
  if (largest == 0) return false;
  exponent_ = exponent - std::ilogb(largest);
  const KrylovBasis<T> basis = iteration_.empty_basis(graph, a.rows(), a.distribution());
  const Tiled<T> start = load_start<T>(*call_, options_->start, basis, {});
  if (!start.empty()) {
    std::ignore = scale_equations(graph, start, -b.scaling().rows);
    through_factor(graph, b, false, Op::adjoint, start, start);
  }
  const Operator<T> product = operator_of(a, Uplo::lower, basis, exponent_ - exponent);
  const auto standard_form = [&](const Tiled<T>& y, const Tiled<T>& z) {
    const Tiled<T> x = basis.block(y.cols());
    through_factor(graph, b, true, Op::adjoint, y, x);
    product(x, z);
    through_factor(graph, b, true, Op::none, z, z);
  };
  return run(basis, standard_form, start, sizes);
}

template <Scalar T>
bool KrylovEigh<T>::run(KrylovBasis<T> basis, Operator<T> a, const Tiled<T>& start, const Norms& sizes) {
  Lanczos<T> process(*call_, std::move(basis), std::move(a));
  const std::optional<RitzPairs<T>> found = iteration_.run(process, start, sizes);
  if (found) pairs_ = *found;
  return found.has_value();
}

template <Scalar T>
std::vector<Real<T>> KrylovEigh<T>::values() const {
  std::vector<Real<T>> values;
  for (const double value : std::span(pairs_.values).subspan(static_cast<std::size_t>(places_.begin)))
    values.push_back(static_cast<Real<T>>(std::ldexp(lowest_ ? 0 - value : value, -exponent_)));
  if (!lowest_) std::ranges::reverse(values);
  return values;
}

template <Scalar T>
void KrylovEigh<T>::form(Call& call, const Tiled<T>& x) {
  const Tiled<T> wanted = pairs_.right.col_range(places_.begin, places_.end);
  if (!lowest_) permute(call.graph(), Axis::columns, backwards(wanted.cols()), wanted);
  copy(call.graph(), wanted, x, {.conjugate = conjugated_});
}

#define INSTANTIATE(T) template class KrylovEigh<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
