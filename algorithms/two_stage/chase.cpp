#include "algorithms/two_stage/chase.hpp"

#include <limits>

#include "algorithms/parts/all_gather.hpp"
#include "algorithms/parts/pipeline.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/two_stage/chase.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

template <Scalar T>
cpu::Diagonals chase_bulges(Graph& graph, const Band& band, Windows<T> blocks, const Distribution& distribution,
                            Sweeps<T>* left, Sweeps<T>* right) {
  using R = Real<T>;
  const Index group = tuning::chased_sweeps(graph.schedule(), band.order, distribution);
  const Index length = tuning::stretch_columns(graph.schedule(), band, group);
  const Ranges cuts = even_cuts({0, band.order + band.width}, length);
  std::vector<int> ranks = ranks_of(distribution);
  if (tuning::chase_stays(graph.schedule(), std::ssize(cuts), group, std::ssize(ranks))) ranks.resize(1);
  Windows<R> parts;
  for (const Range cut : cuts) {
    const auto block = [&](Index column) {
      return blocks.begin() + std::min((column + band.width - 1) / band.width, std::ssize(blocks));
    };
    parts.push_back(workspace<R>((is_complex<T> ? 2 : 1) * band.plane(), cut.size(), ranks.front()));
    graph.submit(FormBand<T>{band}, Windows<T>(block(cut.begin), block(cut.end)), parts.back());
  }
  blocks.clear();

  const auto turn = static_cast<std::size_t>(tuning::chase_turn(std::ssize(cuts), std::ssize(ranks)));
  const bool stays = ranks.size() == 1 && tuning::keeps_reflectors(band.order, distribution);
  Pipeline<R> pipeline(graph, std::move(parts), std::move(ranks), turn);
  for (const Cut& sweeps : numbered(even_cuts({0, band.order - 1}, group))) {
    Windows<T> reflectors(right == nullptr ? 1 : 2);
    for (Window<T>& side : reflectors)
      side = workspace<T>(sweeps.size() * band.width, band.steps(sweeps.begin), pipeline.rank_of(sweeps.number));

    const auto first = static_cast<std::size_t>(sweeps.begin / length);
    pipeline.run(sweeps.number, first, [&](Queue queue, std::size_t k) {
      const Stretch stretch{sweeps.begin, sweeps.size(), cuts[k].begin,
                            cuts[k].end + (k + 1 == cuts.size() ? group * band.width : 0)};
      const std::size_t from = k == first ? k : k - 1;
      queue.submit(ChaseBulges<T>{band, stretch, cuts[from].begin},
                   Windows<R>(&pipeline.blocks()[from], &pipeline.blocks()[k] + 1), reflectors);
    });
    if (left != nullptr) left->keep(in_turn(graph, sweeps.number), sweeps, reflectors.front(), stays);
    if (right != nullptr) right->keep(in_turn(graph, sweeps.number), sweeps, reflectors.back(), stays);
  }

  AllGather<R> gathering(graph);
  for (const Window<R>& part : pipeline.blocks()) gathering.add(part.row_range(band.above(), 2));
  const std::vector<R> pairs = gathering.result().get();
  cpu::Diagonals t{.bidiagonal = !band.hermitian, .d = {}, .e = {}, .epsilon = std::numeric_limits<R>::epsilon()};
  for (auto pair = pairs.begin(); std::ssize(t.d) < band.order; pair += 2) {
    t.d.push_back(pair[0]);
    if (std::ssize(t.d) < band.order) t.e.push_back(pair[1]);
  }
  return t;
}

#define INSTANTIATE(T) \
  template cpu::Diagonals chase_bulges<T>(Graph&, const Band&, Windows<T>, const Distribution&, Sweeps<T>*, Sweeps<T>*);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
