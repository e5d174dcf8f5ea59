#include "algorithms/parts/sums.hpp"

#include <deque>

#include "algorithms/parts/tuning.hpp"
#include "codelets/entrywise/arithmetic.hpp"
#include "codelets/entrywise/host.hpp"
#include "runtime/scalars.hpp"
#include "tiles/loops/queue.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

// The tiles' sums are added in the order of the tiles, then of the ranks, whatever order their tasks ran in.
template <Scalar T>
Future<Sums> sums_of_columns(Graph& graph, const Tiled<T>* weights, const Tiled<T>& a) {
  const auto tiles = std::make_shared<std::deque<std::pair<Index, Sums>>>();
  for (const auto [i, j] : tiles_to_read(graph, a)) {
    const auto parts = workspace<double>(2 * tuning::partial_sums(graph.schedule(), i.size()), j.size(), a.owner(i, j));
    graph.submit(SumColumns<T>{}, weights == nullptr ? Windows<T>() : Windows<T>{(*weights)(i, j)}, a(i, j), parts);
    const std::shared_ptr<Sums> sums(tiles, &tiles->emplace_back(j.begin, Sums()).second);
    const auto keep = [sums](Block<const double> x) {
      for (Index col = 0; col < x.cols; ++col) {
        sums->emplace_back();
        for (Index k = 0; k < x.rows; k += 2) sums->back() += std::complex(x(k, col), x(k + 1, col));
      }
    };
    Queue(graph).continuation().submit(Visit<double>{keep}, parts);
  }
  return {graph, [tiles, count = static_cast<std::size_t>(a.cols())](const Communicator& ranks) {
            Sums total(count);
            for (const auto& [first, sums] : *tiles)
              std::ranges::transform(sums, std::span(total).last(count - static_cast<std::size_t>(first)),
                                     total.begin() + first, std::plus());
            ranks.combine(Reduction::sum, {reinterpret_cast<double*>(total.data()), 2 * count});
            return total;
          }};
}

#define INSTANTIATE(T) template Future<Sums> sums_of_columns<T>(Graph&, const Tiled<T>*, const Tiled<T>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
