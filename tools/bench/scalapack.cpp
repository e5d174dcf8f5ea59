#include "scalapack.hpp"

#include <utility>

namespace bench {
namespace {

/// All ranks `across` have the same indices for their slice `along`, so the first of them gives them.
std::vector<Index> gather_indices(const Ranks& ranks, const Slice& along, const Slice& across,
                                  const std::vector<int>& local) {
  Vector all(along.extent);
  auto next = local.begin();
  if (across.first == 0) along.for_each([&](Index i) { all[i] = *next++; });
  std::vector<Index> indices;
  indices.reserve(all.size());
  for (const Number index : ranks.sum(std::move(all))) indices.push_back(std::lround(index.real()) - 1);
  return indices;
}

}  // namespace

std::vector<Knob> scalapack_knobs(const Problem& problem) {
  const int ranks = problem.platform.ranks.count();
  Knob grid_rows{"grid rows", {}};
  for (int rows = 1; rows <= ranks; ++rows)
    if (ranks % rows == 0) grid_rows.values.push_back(rows);
  // The grid goes first because it matters most, and the best block depends on it.
  return {grid_rows, {"block", capped({16, 32, 64, 96, 128, 192}, std::max(problem.shape.rows, problem.shape.cols))}};
}

void add_with_drop_in(std::vector<Contender>& all, const Problem& problem, const Contender& scalapack) {
  all.push_back(scalapack);
  if (!problem.platform.drop_in) return;
  const auto make = [original = scalapack.make_trial](const Tuning& tuning) {
    return original({tuning[0], tuning[1], 1});
  };
  all.push_back({"Drop-in", scalapack.routine, make, {scalapack.knobs.front(), {"block", {32}}}});
}

BlacsGrid::BlacsGrid(const Platform& platform, const Tuning& tuning)
    : ranks_(platform.ranks), exit_(platform.linked.routine("blacs_gridexit")) {
  const int rows = static_cast<int>(tuning[0]);
  distribution_ = {tuning[1], {rows, ranks_.count() / rows}};
  platform.linked.routine("blacs_get").without_info(-1, 0, &handle_);
  platform.linked.routine("blacs_gridinit").without_info(&handle_, "R", rows, distribution_.grid.cols);
}

BlacsGrid::~BlacsGrid() { exit_.without_info(handle_); }

ScalapackArray::ScalapackArray(const BlacsGrid& grid, Type type, Shape shape)
    : HostArray(type, shape, grid.distribution(), grid.ranks().rank()), ranks_(grid.ranks()) {
  constexpr int dense = 1;
  const int block = static_cast<int>(grid.distribution().tile.rows);
  const int m = static_cast<int>(shape.rows);
  const int n = static_cast<int>(shape.cols);
  descriptor_ = {dense, grid.handle(), m, n, block, block, 0, 0, static_cast<int>(ld())};
}

void ScalapackArray::scatter(const Vector& column) {
  fill([&](Index i, Index /*j*/) { return column[i]; });
}

Vector ScalapackArray::gather() {
  Vector column(rows().extent);
  for_each([&](Index i, Index /*j*/, Number entry) { column[i] = entry; });
  return ranks_.sum(std::move(column));
}

std::vector<Index> ScalapackArray::gather_by_rows(const std::vector<int>& local) const {
  return gather_indices(ranks_, rows(), cols(), local);
}

std::vector<Index> ScalapackArray::gather_by_cols(const std::vector<int>& local) const {
  return gather_indices(ranks_, cols(), rows(), local);
}

}  // namespace bench
