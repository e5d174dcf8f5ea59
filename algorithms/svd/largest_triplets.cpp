#include "algorithms/svd/largest_triplets.hpp"

#include "algorithms/blas/thin_product.hpp"
#include "algorithms/krylov/options.hpp"
#include "algorithms/parts/flops.hpp"
#include "algorithms/parts/stored.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail {
namespace {

// A reduction runs at three quarters of the rate of products. Each of a step's two products waits for memory.
KrylovCosts costs_of_svd(Shape a) {
  const Shape tall{std::max(a.rows, a.cols), std::min(a.rows, a.cols)};
  return {2.5 * a.area(), static_cast<double>(a.rows + a.cols),
          flops::svd(tall, tuning::qr_comes_first(tall), 0, 0) / 0.75};
}

}  // namespace

template <Scalar T>
KrylovSvd<T>::KrylovSvd(Call& call, const SvdOptions& options, Shape a)
    : call_(&call),
      options_(&options),
      iteration_(call, {options.largest.value_or(0), a, costs_of_svd(a), options.method == SvdMethod::krylov,
                        options.tolerance, check_krylov_options<T>(call, options, a.cols, Axis::rows)}) {
  if (options.method == SvdMethod::krylov && !options.largest) call.refuse("the method krylov needs largest");
}

template <Scalar T>
bool KrylovSvd<T>::solve(const Region& a) {
  Graph& graph = call_->graph();
  if (options_->method == SvdMethod::two_stage || !iteration_.is_worth_trying()) return false;
  const Stored<T> stored(*call_, a, Access::read);
  conjugated_ = stored.transposed();
  const OpView<T> matrix{stored.tiles(), conjugated_ ? Op::adjoint : Op::none};
  const Norms sizes = check_input(*call_, stored.tiles(), {"A", conjugated_});
  exponent_ = safe_exponent_of<T>(sizes);

  const auto operator_of = [&](const OpView<T>& m) {
    const auto product = [&graph, m](const Tiled<T>& x, const Tiled<T>& y) { multiply_thin<T>(graph, 1, m, x, y); };
    return scaled_operator<T>(graph, product, exponent_);
  };
  const auto basis_of = [&](Index rows) { return iteration_.empty_basis(graph, rows, stored.tiles().distribution()); };
  std::optional<RitzPairs<T>> found;
  if (std::ranges::max(sizes) > 0) {
    GolubKahan<T> process(*call_, basis_of(a.cols), basis_of(a.rows), operator_of(matrix),
                          operator_of(matrix.adjoint()));
    found =
        iteration_.run(process, load_start<T>(*call_, options_->start, process.basis(), {true, !conjugated_}), sizes);
  }
  graph.wait();
  graph.return_borrowed();  // The direct method may work in other tiles of the same memory.
  if (found) triplets_ = *found;
  return found.has_value();
}

template <Scalar T>
std::vector<Real<T>> KrylovSvd<T>::values() const {
  std::vector<Real<T>> values;
  values.reserve(triplets_.values.size());
  for (const double value : triplets_.values) values.push_back(static_cast<Real<T>>(std::ldexp(value, -exponent_)));
  return values;
}

template <Scalar T>
void KrylovSvd<T>::form_u(const Tiled<T>& u) const {
  if (!u.empty()) copy(call_->graph(), triplets_.left, u, {.conjugate = conjugated_});
}

template <Scalar T>
void KrylovSvd<T>::form_vh(const Tiled<T>& vh) const {
  if (!vh.empty()) copy(call_->graph(), triplets_.right, vh, {true, !conjugated_});
}

#define INSTANTIATE(T) template class KrylovSvd<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
