#include "runtime/graph.hpp"

#include <algorithm>

#include <tegula/error.hpp>

#include "runtime/replica.hpp"

namespace tegula::detail {
namespace {

// Submission runs only so far ahead, since a pending task takes memory, and a receive takes its buffer at once. A task
// or message weighs 1, and a task also weighs what it has sent for. No deadlock can come of the wait: the rank that is
// furthest behind needs only messages that all the others have queued.
constexpr Index window = 16384;
constexpr Index bytes_per_weight = 32768;

std::shared_ptr<Team> outside_tasks(std::shared_ptr<Team> team) {
  if (Dispatcher::inside_task()) throw InvalidArgument("Tegula cannot be called from a generator");
  return team;
}

}  // namespace

Graph::Graph(std::shared_ptr<Team> team)
    : team_(outside_tasks(std::move(team))),
      rank_(team_->ranks().rank()),
      mpi_settings_(team_->ranks().enter_graph()),
      current_device_(team_->engine().devices().empty() ? std::nullopt : std::make_optional<devices::KeepCurrent>()),
      awake_(team_->engine(), team_->cpu_workers()),
      dispatcher_(*team_, ledger_) {}

Graph::~Graph() {
  ledger_.wait_until_at_most(0);
  for (const auto& copied : copied_) {
    if (const auto tile = copied.lock()) forget_copies(*tile);
  }
  return_borrowed();
}

void Graph::return_borrowed() {
  for (const auto& tile : borrowed_) tile->give_back();
  borrowed_.clear();
}

std::optional<Index> Graph::gather(int priority, const std::vector<Argument>& arguments) {
  if (ledger_.pending() > window) ledger_.wait_until_at_most(window * 3 / 4);

  const auto written = std::ranges::find_if(arguments, [](const Argument& a) { return a.access != Access::read; });
  const int runner = (written == arguments.end() ? arguments.front() : *written).patch->owner();

  Index weight = 1;
  for (const auto& [patch, access] : arguments) {
    const std::shared_ptr<Tile>& tile = patch->tile;
    if (access != Access::read) {
      if (tile->owner() != runner) throw Error("internal error: a task writes tiles of several ranks");
      forget_copies(*tile);
    }
    if (tile->owner() == rank_) {
      use(tile);
      if (runner != rank_ && std::ranges::count(tile->holders(), runner) == 0) send(tile, runner, priority);
    } else if (runner == rank_ && !tile->defined()) {
      receive(tile);
      weight += static_cast<Index>(tile->bytes()) / bytes_per_weight;
    }
  }
  return runner == rank_ ? std::optional(std::min(weight, window / 8)) : std::nullopt;
}

void Graph::use(const std::shared_ptr<Tile>& tile) {
  if (tile->borrowed() && borrowed_.insert(tile).second) tile->borrow();
}

void Graph::send(const std::shared_ptr<Tile>& tile, int to, int priority) {
  if (tile->holders().empty()) copied_.push_back(tile);
  tile->holders().push_back(to);
  ++messages_;
  bytes_sent_ += static_cast<Index>(tile->bytes());
  ledger_.begin(1);
  team_->ranks().send(*tile, to, priority, [this, sent = tile]() mutable {
    if (is_lost(sent->handle())) ledger_.fail(lost_tile());
    sent.reset();
    ledger_.end(1);
  });
}

void Graph::receive(const std::shared_ptr<Tile>& tile) {
  copied_.push_back(tile);
  tile->define(ledger_.failed());
  ledger_.begin(1);
  team_->ranks().receive(*tile, tile->owner(), [this] { ledger_.end(1); });
}

void Graph::forget_copies(Tile& tile) const {
  if (tile.owner() != rank_) {
    tile.drop();
  } else if (!tile.holders().empty()) {
    tile.holders().clear();
  }
}

void Graph::wait() {
  ledger_.wait_until_at_most(0);
  agree(ranks(), ledger_.failure());
}

void Graph::count(Report& report) const {
  std::array<Index, 5> sums{ledger_.cpu_tasks, ledger_.cuda_tasks, messages_, bytes_sent_, ledger_.used_tf32 ? 1 : 0};
  ranks().sum(sums);
  report.cpu_tasks = sums[0];
  report.cuda_tasks = sums[1];
  report.messages = sums[2];
  report.bytes_sent = sums[3];
  report.tf32 = sums[4] > 0;
}

}  // namespace tegula::detail
