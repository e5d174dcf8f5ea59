#include "algorithms/two_stage/one_stage.hpp"

#include <limits>

#include "algorithms/parts/all_gather.hpp"
#include "algorithms/parts/entrywise.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/two_stage/one_stage.hpp"

namespace tegula::detail {

template <Scalar T>
bool takes_one_stage(const Graph& graph, const Tiled<T>& a, bool hermitian) {
  return graph.schedule().fits_caches && a.cols() > 1 && a.row_ranges().size() == 1 &&
         a.shape().area() * sizeof(T) / (hermitian ? 2 : 1) <= tuning::most_one_stage_bytes(hermitian);
}

template <Scalar T>
OneStage<T> reduce_in_one_stage(Graph& graph, const Tiled<T>& a, bool hermitian) {
  using namespace cpu::simd;
  const Index n = a.cols();
  const int owner = a.owners().front();
  const Tiled<T> left = a.col_ranges().size() == 1 ? a : allocate_on<T>(graph, owner, a.shape());
  if (left.tiles() != a.tiles()) copy(graph, a, left, {.part = hermitian ? triangle(Uplo::lower) : Part{}});
  const Tiled<T> right = hermitian ? Tiled<T>() : allocate_on<T>(graph, owner, {n - 1, n - 1});
  const auto found = workspace<T>(n, found_columns, owner);
  graph.submit(ReduceInOneStage<T>{}, left.whole(), hermitian ? Windows<T>{} : Windows<T>{right.whole()}, found);

  AllGather<T> gathering(graph);
  gathering.add(found);
  const std::vector<T> all = gathering.result().get();
  const auto column = [&](FoundColumn which, Index count) {
    return std::vector<T>(all.begin() + (which * n), all.begin() + (which * n) + count);
  };
  cpu::Diagonals t{.bidiagonal = !hermitian, .d = {}, .e = {}, .epsilon = std::numeric_limits<Real<T>>::epsilon()};
  const auto real = [](T x) { return std::real(x); };
  std::ranges::transform(column(diagonal_entry, n), std::back_inserter(t.d), real);
  std::ranges::transform(column(beside_entry, n - 1), std::back_inserter(t.e), real);
  const Index first = hermitian ? 1 : 0;
  return {std::move(t), BandReflectors<T>(left.row_range(first, left.rows()), column(left_tau, n - first)),
          BandReflectors<T>(right, column(right_tau, hermitian ? 0 : n - 1))};
}

#define INSTANTIATE(T)                                                   \
  template bool takes_one_stage<T>(const Graph&, const Tiled<T>&, bool); \
  template OneStage<T> reduce_in_one_stage<T>(Graph&, const Tiled<T>&, bool);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
