#include "algorithms/parts/stripes.hpp"

#include "algorithms/parts/tuning.hpp"
#include "codelets/blas/gemm.hpp"

namespace tegula::detail {

template <Scalar T>
Window<T> sum_of_products(Queue queue, const Stripes& stripes, Shape shape, const Windows<T>& x, const Windows<T>& y) {
  PartialSums<T> sums(shape, stripes.roots().front());
  sums.expect(stripes.roots());
  for (const Cut& stripe : stripes) {
    const std::size_t k = stripe.number;
    if (!queue.graph().involves(y[k].owner())) continue;
    const auto term = sums.term(y[k].owner(), static_cast<int>(k % tuning::square_chains));
    queue.submit(Gemm<T>{Op::none, Op::adjoint, 1, term.beta()}, x[k], y[k], term.sum);
  }
  return std::move(sums).total(queue);
}

#define INSTANTIATE(T) \
  template Window<T> sum_of_products<T>(Queue, const Stripes&, Shape, const Windows<T>&, const Windows<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
