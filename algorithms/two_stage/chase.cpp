#include "algorithms/two_stage/chase.hpp"

#include <limits>

#include "algorithms/parts/entrywise.hpp"
#include "algorithms/parts/gathering.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/two_stage/chase.hpp"

namespace tegula::detail {

template <Scalar T>
cpu::Diagonals chase_bulges(Graph& graph, const Band& band, Windows<T> blocks, const Distribution& distribution,
                            Sweeps<T>* left, Sweeps<T>* right) {
  using R = Real<T>;
  const Index group = tuning::chased_sweeps(band.order, distribution);
  const Ranges cuts = even_cuts({0, band.order + band.width}, group * band.width);
  std::vector<int> ranks = ranks_of(distribution);
  if (tuning::chase_stays(std::ssize(cuts))) ranks.resize(1);
  Windows<R> parts;
  for (const Range cut : cuts) {
    const auto block = [&](Index column) {
      return blocks.begin() + std::min((column + band.width - 1) / band.width, std::ssize(blocks));
    };
    parts.push_back(workspace<R>((is_complex<T> ? 2 : 1) * band.plane(), cut.size(), ranks.front()));
    graph.submit(0, FormBand<T>{band}, Windows<T>(block(cut.begin), block(cut.end)), parts.back());
  }
  blocks.clear();

  const Index turn = group * tuning::chase_turn(std::ssize(cuts), std::ssize(ranks));
  for (const Range sweeps : even_cuts({0, band.order - 1}, group)) {
    const int oldest_first = -static_cast<int>(sweeps.begin / group);
    const auto round = static_cast<std::size_t>(sweeps.begin / turn) / ranks.size();
    const int owner = ranks[static_cast<std::size_t>(sweeps.begin / turn) % ranks.size()];
    Windows<T> reflectors(right == nullptr ? 1 : 2);
    for (Window<T>& side : reflectors) side = workspace<T>(sweeps.size() * band.width, band.steps(sweeps.begin), owner);

    const auto first = static_cast<std::size_t>(sweeps.begin / (group * band.width));
    // Once a turn has begun, its parts are where they belong.
    for (std::size_t k = first; k < cuts.size() && (graph.concerns(owner) || sweeps.begin % turn == 0); ++k) {
      // The next rank waits for the first parts, so the sweeps of a turn go down the band together. The cores of a
      // lone rank are a little faster with one group after another.
      const int priority = oldest_first - (ranks.size() > 1 ? static_cast<int>((round * cuts.size()) + k) : 0);
      if (parts[k].owner() != owner) {
        const Window<R> before = std::exchange(parts[k], workspace<R>(parts[k].rows, parts[k].cols, owner));
        if (graph.concerns(before.owner(), owner)) copy(graph, priority, before, parts[k]);
      }
      if (!graph.concerns(owner)) continue;
      const Stretch stretch{sweeps.begin, sweeps.size(), cuts[k].begin,
                            cuts[k].end + (k + 1 == cuts.size() ? group * band.width : 0)};
      const std::size_t from = k == first ? k : k - 1;
      graph.submit(priority, ChaseBulges<T>{band, stretch, cuts[from].begin}, Windows<R>(&parts[from], &parts[k] + 1),
                   reflectors);
    }
    if (left != nullptr) left->keep(graph, oldest_first, sweeps, reflectors.front());
    if (right != nullptr) right->keep(graph, oldest_first, sweeps, reflectors.back());
  }

  Gathering<R> gathering(graph);
  for (const Window<R>& part : parts) gathering.add(part.row_range(band.above(), 2));
  const std::vector<R> pairs = gathering.get();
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
