#include "algorithms/batched/work.hpp"

#include "algorithms/parts/operands.hpp"
#include "codelets/entrywise/host.hpp"
#include "codelets/small/batch.hpp"
#include "tiles/loops/tile_range.hpp"

namespace tegula::detail {
namespace {

/// The findings, taken apart on the host of every rank.
template <Scalar T>
class SortedFindings {
 public:
  /// Making the lists takes a while, so the workers should have their tasks by then.
  SortedFindings(Graph& graph, const Tiled<Real<T>>& findings) : graph_(&graph) {
    const Index values = findings.rows() - SmallJob::first_value_row;
    count_ = static_cast<std::size_t>(findings.cols() * values);
    lists_->values.resize(count_ + (count_ % 2));
    lists_->outcomes.resize(static_cast<std::size_t>(findings.cols()));
    for (const Range j : findings.col_ranges()) {
      const auto keep = [lists = lists_, first = j.begin, values](Block<const Real<T>> x) {
        for (Index k = 0; k < x.cols; ++k) {
          lists->outcomes.begin()[first + k] = static_cast<Index>(x(SmallJob::status_row, k)) +
                                               (statuses * static_cast<Index>(x(SmallJob::sweeps_row, k)));
          std::copy_n(&x(0, k) + SmallJob::first_value_row, values, lists->values.begin() + ((first + k) * values));
        }
      };
      Queue(graph).continuation().submit(Visit<Real<T>>{keep}, chunk_of(findings, j));
    }
  }

  /// Collective. Waits. Each entry is nonzero on one rank only, so a sum of integers carries every bit.
  void share() {
    graph_->wait();
    auto& [outcomes, values] = *lists_;
    graph_->ranks().sum(outcomes);
    graph_->ranks().sum({reinterpret_cast<Index*>(values.data()), values.size() * sizeof(Real<T>) / sizeof(Index)});
    values.resize(count_);
  }

  BatchResults<T> results(Report report) && {
    const std::vector<Index>& outcomes = lists_->outcomes;
    std::vector<Status> status(outcomes.size());
    std::vector<int> sweeps(outcomes.size());
    std::ranges::transform(outcomes, status.begin(), [](Index x) { return static_cast<Status>(x % statuses); });
    std::ranges::transform(outcomes, sweeps.begin(), [](Index x) { return static_cast<int>(x / statuses); });
    report.sweeps = sweeps.empty() ? 0 : std::ranges::max(sweeps);
    return {{std::move(status), std::move(sweeps), std::move(report)}, std::move(lists_->values), {}, {}};
  }

 private:
  static constexpr Index statuses = 256;

  struct Lists {
    std::vector<Index> outcomes;  ///< A status and a number of sweeps in one.
    std::vector<Real<T>> values;
  };

  Graph* graph_;
  std::size_t count_;
  std::shared_ptr<Lists> lists_ = std::make_shared<Lists>();
};

}  // namespace

Placing placing_of(const Stack& stack) {
  const auto rows = static_cast<int>(stack.rows);
  const auto cols = static_cast<int>(stack.cols);
  return stack.layout == Layout::row_major ? Placing{rows, cols, cols, 1} : Placing{rows, cols, 1, rows};
}

template <Scalar T>
BatchWork<T>::BatchWork(Call& call, const Stack& a, TileSize tile, Grid grid)
    : call_(&call), a_(a), chunks_(call, a, sizeof(T), tile, grid) {}

template <Scalar T>
Placing BatchWork<T>::output(std::string_view name, const Stack* given, Shape shape) {
  if (shape.area() > INT32_MAX) call_->refuse(std::string(name) + " would have 2^31 entries or more in each matrix");
  if (given != nullptr) expect_stack(*call_, name, *given, a_.count(), shape);
  const Index entries = shape.rows * shape.cols;
  Output& out = outputs_.emplace_back();
  if (given != nullptr && !call_->aliased()) {
    const auto direct = chunks_.as_it_lies<T>(given->entries);
    const Tiling wanted = Tiling::cyclic({entries, a_.count()}, chunks_.distribution(entries));
    const auto on_its_rank = [&](Range j) {
      return chunk_of(*direct, j).owner() == wanted.owner(0, wanted.cols.find(j.begin));
    };
    if (direct && std::ranges::all_of(common_cuts(direct->col_ranges(), wanted.cols.ranges({0, wanted.cols.extent()})),
                                      on_its_rank))
      out.tiles = *direct;
  }
  if (!out.tiles.tiles()) {
    out.tiles = chunks_.allocate<T>(entries);
    out.is_copy = given != nullptr;
  }
  out.stack = given != nullptr ? *given : Stack{own(out.tiles.tiles()), shape.rows, shape.cols};
  return placing_of(out.stack);
}

template <Scalar T>
Tiled<T> BatchWork<T>::input(const Stack* stack) const {
  if (stack == nullptr) return {};
  if (const auto direct = chunks_.as_it_lies<T>(stack->entries)) return *direct;
  const Tiled<T> copied = chunks_.allocate<T>(stack->entries.rows);
  load(*call_, stack->entries, copied);
  return copied;
}

template <Scalar T>
BatchResults<T> BatchWork<T>::run(const SmallJob& job, std::string method, const Stack* b, bool crossed) {
  Graph& graph = call_->graph();
  if (std::max(job.room(), job.second_pass().room()) > INT32_MAX)
    call_->refuse("the matrices are too large for a batch");
  call_->expect_work<T>(job.flops() / 2 * static_cast<double>(a_.count()));
  outputs_.resize(2);
  const std::array operands{input(&a_), input(b), outputs_[crossed ? 1 : 0].tiles, outputs_[crossed ? 0 : 1].tiles};
  const auto findings = chunks_.allocate<Real<T>>(SmallJob::first_value_row + job.values);
  for (const Range j : Chunks::cuts(findings, operands[0], operands[1], operands[2], operands[3])) {
    const auto list = [&](std::size_t k) {
      return operands[k].empty() ? Windows<T>{} : Windows<T>{chunk_of(operands[k], j)};
    };
    const BlockColumn<T> of_a(graph, {operands[0]}, j);
    const BlockColumn<T> of_b(graph, {operands[1]}, j);
    graph.submit(EachMatrix<T>{job}, list(0), list(1), list(2), list(3), chunk_of(findings, j));
  }

  SortedFindings<T> sorted(graph, findings);
  sorted.share();
  graph.return_borrowed();  // An output may overlap an input, whose tiles must not be written back over it.
  for (const Output& out : outputs_) {
    if (out.is_copy) store(*call_, out.tiles, out.stack.entries);
  }
  BatchResults<T> results =
      std::move(sorted).results(call_->finish(std::move(method), chunks_.distribution(a_.entries.rows)));
  results.x = outputs_[0].stack;
  results.y = outputs_[1].stack;
  return results;
}

#define INSTANTIATE(T) template class BatchWork<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
