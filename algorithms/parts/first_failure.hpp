// LAPACK's INFO: the first pivot that fails in any panel.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "codelets/entrywise/host.hpp"
#include "runtime/graph/future.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

/// The rank that finds it skips the rest of its tasks. The others go on with what is left, so they may fail too, but
/// only later.
class FirstFailure {
 public:
  explicit FirstFailure(Graph& graph) : graph_(&graph) {}

  /// For a codelet that factors a diagonal block, and writes its first pivot that fails, or -1, to a second argument.
  void submit(const Step& k, const auto& codelet, const auto& block) {
    // A rank keeps one status, so that it has read each before the next is written.
    const Window<Index>& status =
        statuses_.try_emplace(block.owner(), workspace<Index>(1, 1, block.owner())).first->second;
    const auto read = [graph = graph_, first = k.begin, failed = failed_](Block<const Index> pivot) {
      if (pivot(0, 0) < 0) return;
      *failed = first + pivot(0, 0);
      graph->abandon();
    };
    k.panel().submit(codelet, block, status);
    k.panel().submit(Visit<Index>{read}, status);
  }

  Future<std::optional<Index>> result() const {
    return {*graph_, [failed = failed_](const Communicator& ranks) {
              std::array<Index, 1> negated{-*failed};
              ranks.max(negated);
              return -negated[0] == none ? std::nullopt : std::optional(-negated[0]);
            }};
  }

 private:
  static constexpr Index none = INT64_MAX;

  Graph* graph_;
  std::map<int, Window<Index>> statuses_;
  std::shared_ptr<Index> failed_ = std::make_shared<Index>(none);
};

}  // namespace tegula::detail
