#include "algorithms/two_stage/divide_and_conquer.hpp"

#include <map>

#include "algorithms/parts/all_gather.hpp"
#include "algorithms/two_stage/basis_rows.hpp"
#include "algorithms/two_stage/tuning.hpp"
#include "codelets/tridiagonal/conquer.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {

template <std::floating_point R>
DivideAndConquer<R>::DivideAndConquer(Graph& graph, cpu::Diagonals t, const Distribution& distribution,
                                      std::size_t bases)
    : t_(std::make_shared<cpu::Diagonals>(std::move(t))),
      ranks_(ranks_of(distribution)),
      task_columns_(2 * distribution.tile.cols) {
  const Index n = std::ssize(t_->d);
  const Index round = tuning::leaf_order(distribution.tile) * std::ssize(ranks_);
  const Index count = (n + round - 1) / round * std::ssize(ranks_);
  leaves_ = even_cuts({0, n}, (n + count - 1) / count);
  nodes_.resize(leaves_.size());
  grow(0, leaves_.size());
  solve_leaves(graph, bases);
  for (std::size_t height = 1; height <= nodes_.back().height; ++height) merge_level(graph, height);
}

template <std::floating_point R>
std::size_t DivideAndConquer<R>::grow(std::size_t first_leaf, std::size_t end_leaf) {
  if (end_leaf - first_leaf == 1) return first_leaf;
  const std::size_t middle = (first_leaf + end_leaf) / 2;
  Node node{.halves = {grow(first_leaf, middle), grow(middle, end_leaf)}};
  for (const std::size_t half : node.halves) {
    nodes_[half].parent = nodes_.size();
    node.height = std::max(node.height, nodes_[half].height + 1);
  }
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

template <std::floating_point R>
void DivideAndConquer<R>::solve_leaves(Graph& graph, std::size_t bases) {
  for (const std::size_t k : tasks_on_leaves(graph)) nodes_[k].needed = bases > 0;
  AllGather<double> gathering(graph);
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    const Index size = leaves_[k].size();
    while (nodes_[k].bases.size() < bases) nodes_[k].bases.push_back(workspace<R>(size, size, rank(k)));
    const Window<double> spectrum = workspace<double>(size, 3, rank(k));
    graph.submit(Conquer<R>{t_, leaves_[k].begin}, spectrum, nodes_[k].bases);
    gathering.add(spectrum);
  }
  const std::vector<double> all = gathering.result().get();
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    const auto start = [&](Index column) {
      return all.begin() + (3 * leaves_[k].begin) + (column * leaves_[k].size());
    };
    nodes_[k].spectrum = {leaves_[k].begin, {start(0), start(1)}, {start(1), start(2)}, {start(2), start(3)}};
  }
}

// Every rank deflates, which is cheap, and the roots are dealt out.
template <std::floating_point R>
void DivideAndConquer<R>::merge_level(Graph& graph, std::size_t height) {
  std::vector<std::pair<std::shared_ptr<cpu::Merge>, Range>> shares;
  for (Node& node : nodes_) {
    if (node.height != height) continue;
    node.merge = std::make_shared<cpu::Merge>(*t_, nodes_[node.halves[0]].spectrum, nodes_[node.halves[1]].spectrum);
    for (const Range roots : even_cuts({0, node.merge->roots()}, (leaves_.front().size() + 1) / 2))
      shares.emplace_back(node.merge, roots);
  }
  for (const cpu::Merge::Step step : cpu::Merge::steps) {
    AllGather<double> gathering(graph);
    for (std::size_t turn = 0; const auto& [merge, roots] : shares) {
      const Window<double> results = workspace<double>(roots.size(), cpu::Merge::results, rank(turn++));
      graph.submit(SolveSecular{merge, step, roots.begin}, results);
      gathering.add(results);
    }
    const std::vector<double> all = gathering.result().get();
    for (const double* next = all.data(); const auto& [merge, roots] : shares) {
      merge->accept(step, roots.begin, {next, roots.size(), cpu::Merge::results, roots.size()});
      next += roots.size() * cpu::Merge::results;
    }
  }
  for (Node& node : nodes_) {
    if (node.height != height) continue;
    node.spectrum = node.merge->spectrum();
    for (const std::size_t half : node.halves) {
      nodes_[half].spectrum = {nodes_[half].spectrum.begin, {}, {}, {}};
      node.needed = node.needed || nodes_[half].needed;
    }
    if (!node.needed) node.merge.reset();
  }
}

template <std::floating_point R>
std::vector<std::size_t> DivideAndConquer<R>::tasks_on_leaves(const Graph& graph) const {
  return tasks_on(graph, leaves_.size(), [this](std::size_t leaf) { return rank(leaf); });
}

// The rows of a leaf stay on its rank all the way to the root.
template <std::floating_point R>
Tiled<R> DivideAndConquer<R>::vectors(Graph& graph, cpu::Basis basis, const std::vector<Index>& columns) {
  const Distribution by_leaves{
      {leaves_.front().size(), task_columns_}, {static_cast<int>(ranks_.size()), 1}, 0, 0, ranks_};
  const Tiled<R> result = allocate<R>(graph, {leaves_.back().end, std::ssize(columns)}, by_leaves);
  std::map<std::size_t, cpu::Mixing> mixings;
  for (const std::size_t leaf : tasks_on_leaves(graph)) {
    BasisRows<R> rows(in_turn(graph, leaf), std::move(nodes_[leaf].bases[static_cast<std::size_t>(basis)]));
    for (std::size_t k = leaf; k + 1 < nodes_.size(); k = nodes_[k].parent) {
      const std::size_t parent = nodes_[k].parent;
      if (!mixings.contains(parent)) mixings.emplace(parent, nodes_[parent].merge->mixing(basis));
      rows.mix(mixings[parent], nodes_[k].spectrum.begin - nodes_[parent].spectrum.begin, task_columns_,
               parent + 1 == nodes_.size() ? &columns : nullptr);
    }
    for (const Range j : result.col_ranges())
      rows.write({columns.begin() + j.begin, columns.begin() + j.end}, result(leaves_[leaf], j));
  }
  return result;
}

template class DivideAndConquer<float>;
template class DivideAndConquer<double>;

}  // namespace tegula::detail
