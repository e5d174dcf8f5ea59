// The terms of each sum are dealt to enough threads to fill the device, and a second launch adds their partial sums in
// order. Neighbouring threads read down a column of A, with or without the adjoint.
#include "codelets/cuda/for_each_entry.cuh"
#include "codelets/cuda/residual.hpp"
#include "runtime/scalars.hpp"

namespace tegula::detail::cuda {
namespace {

/// Share s of the sum (i, j) goes to (i, j shares + s) of `partial`.
struct SumShare {
  Index parts;
  bool adjoint;
  double least;
  Index shares;

  template <class R>
  __device__ void operator()(Index fast, Index slow, Block<const R> a, Block<const double> x, Block<const double> x_low,
                             Block<double> partial) const {
    const Index i = adjoint ? slow / x.cols : fast;
    const Index share = adjoint ? fast : slow / x.cols;
    const Index j = slow % x.cols;
    DoubledSum sum;
    sum.add_terms(parts, adjoint, a, x, x_low, least, i, j, share, shares);
    sum.store(partial, i, (j * shares) + share);
  }
};

struct AddShares {
  bool fresh;
  Index shares;

  __device__ void operator()(Index i, Index j, Block<double> partial, Block<double> sums) const {
    DoubledSum sum = fresh ? DoubledSum{} : DoubledSum::load(sums, i, j);
    for (Index share = 0; share < shares; ++share) sum.add(DoubledSum::load(partial, i, (j * shares) + share));
    sum.store(sums, i, j);
  }
};

}  // namespace

template <Scalar T>
void doubled_product(Gpu& gpu, Op op, double least, bool fresh, Block<const T> a, Block<const Double<T>> x,
                     Block<const Double<T>> x_low, Block<Double<T>> sums) {
  const Index rows = parts_of<T> * sums.rows;
  if (rows == 0 || x.cols == 0) return;
  const Index to_fill_device = ceil_div(gpu.limits().multiprocessors * tuning::multiprocessor_threads, rows * x.cols);
  const Index shares = std::clamp<Index>(std::min(to_fill_device, x.rows / tuning::measured_per_thread), 1, 1024);
  const bool adjoint = op != Op::none;
  const auto [partial] = scratch_blocks<double>(gpu, Shape{rows, sum_words * shares * x.cols});
  for_each_entry(gpu, adjoint ? Shape{shares, rows * x.cols} : Shape{rows, shares * x.cols},
                 SumShare{parts_of<T>, adjoint, least, shares}, as_reals(a), as_reals(x), as_reals(x_low), partial);
  for_each_entry(gpu, {rows, x.cols}, AddShares{fresh, shares}, partial, as_reals(sums));
}

template <class Visit, class... Blocks>
void visit_doubled(Gpu& gpu, Shape shape, Visit visit, Blocks... blocks) {
  for_each_entry(gpu, shape, visit, blocks...);
}

#define INSTANTIATE(T)                                                                             \
  template void doubled_product<T>(Gpu&, Op, double, bool, Block<const T>, Block<const Double<T>>, \
                                   Block<const Double<T>>, Block<Double<T>>);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

#define INSTANTIATE(...) template void visit_doubled(Gpu&, Shape, __VA_ARGS__);
TEGULA_FOR_EACH_DOUBLED_VISIT(INSTANTIATE, Block<const double>, Block<double>)
#undef INSTANTIATE

}  // namespace tegula::detail::cuda
