#include "algorithms/svd/jacobi.hpp"

#include <cmath>

#include "algorithms/parts/diagonal.hpp"
#include "algorithms/parts/finite.hpp"
#include "algorithms/parts/operands.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

/// C = X S^-1. It is the Q of X, which stays orthonormal where columns have vanished.
template <Scalar T>
void orthonormalize(Graph& graph, const Tiled<T>& x, const Norms& lengths, const Tiled<T>& c) {
  const Tiled<T> work = allocate_beside(graph, c, x.cols());
  copy(graph, x, work);
  scale(graph, work, {}, normalising(lengths));
  const QrFactors<T> factors(graph, work, Exponents{}, QrSettings{});
  const std::vector<T> pivots = diagonal(graph, factors.r()).get();
  factors.form_q(graph, c);
  std::vector<Real<T>> signs(pivots.size());
  std::ranges::transform(pivots, signs.begin(), [](T pivot) { return Real<T>(std::real(pivot) < 0 ? -1 : 1); });
  divide_columns(graph, c, signs);
}

/// The least that is not zero, over the largest.
double least_share(const Norms& sizes) {
  const double largest = std::ranges::max(sizes);
  double least = 1;
  for (const double size : sizes) least = size > 0 ? std::min(least, size / largest) : least;
  return least;
}

}  // namespace

template <Scalar T>
JacobiSvd<T>::JacobiSvd(Call& call, const Tiled<T>& w, const Norms& sizes, const SvdSettings& settings,
                        const SvdRequest& request)
    : call_(&call) {
  Graph& graph = call.graph();
  const Index n = w.cols();

  call.stage("qr");
  const Norms row_sizes = largest_parts(graph, w, Axis::rows);
  row_order_ = sorting(row_sizes, std::negate());
  permute(graph, Axis::rows, row_order_, w);
  const Exponents exponents = safe_scaling_in_order<T>(sizes);
  scale(graph, w, {}, exponents);
  qr_ = std::make_unique<QrFactors<T>>(graph, w, exponents, settings.layout);

  // The squares of the small values get all the range that those of the large ones leave.
  call.stage("sweeps");
  const double largest = std::ranges::max(sizes);
  const int room = std::numeric_limits<Real<T>>::max_exponent - 8 - std::ilogb(w.shape().area());
  const int shift = largest > 0 ? (room / 2) - std::ilogb(largest) : 0;
  Tiled<T> x = clone(graph, qr_->r(), {.transpose = true, .conjugate = true, .part = triangle(Uplo::lower)});
  scale(graph, x, Exponents(static_cast<std::size_t>(n), shift) + -qr_->exponents(), {});
  // A column in the span of the others would shrink for ever. No units of rows and columns explain one below the noise.
  const double noise = std::ldexp(largest, shift) * least_share(sizes) * least_share(row_sizes) *
                       std::numeric_limits<Real<T>>::epsilon();
  JacobiOptions options = request.jacobi;
  options.absolute_tolerance = std::max(noise, std::ldexp(options.absolute_tolerance, shift));
  rotated_ = rotate_blocks(call, Sides::one, std::move(x), request.left, options, 0);

  lengths_ = norms(graph, rotated_.a, NormKind::euclidean, Axis::columns).get();
  order_ = sorting(lengths_, std::negate());
  lengths_ = permuted(lengths_, order_);
  lengths_.resize(static_cast<std::size_t>(request.count));
  for (const double length : lengths_) values_.push_back(static_cast<Real<T>>(std::ldexp(length, -shift)));
  check_values<T>(call, values_);
}

template <Scalar T>
Tiled<T> JacobiSvd<T>::rows_of(cpu::Basis basis) const {
  return basis == cpu::Basis::left ? qr_->matrix() : qr_->r();
}

template <Scalar T>
void JacobiSvd<T>::form(cpu::Basis basis, const Tiled<T>& c) {
  Graph& graph = call_->graph();
  const bool left = basis == cpu::Basis::left;
  call_->stage(left ? "back through the qr" : "orthonormal basis");
  const Tiled<T> all = std::exchange(left ? rotated_.v : rotated_.a, {});
  const Tiled<T> wanted = all.col_range(0, std::ssize(values_));
  permute(graph, Axis::columns, order_, all);
  if (left) {
    fill(graph, c, T{1});
    copy(graph, wanted, c.block({0, wanted.rows()}, {0, wanted.cols()}));
    qr_->apply(graph, Op::none, c);
  } else {
    orthonormalize(graph, wanted, lengths_, c);
  }
  permute(graph, Axis::rows, inverse(left ? row_order_ : qr_->permutation()), c);
}

#define INSTANTIATE(T) template class JacobiSvd<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
