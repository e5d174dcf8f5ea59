#include "runtime/graph.hpp"

#include <algorithm>

#include <tegula/error.hpp>

namespace tegula::detail {
namespace {

// Submission runs only so far ahead, since a pending task takes memory, and a receive takes its buffer at once. A
// message weighs 1, and a task also weighs what it has sent for. No deadlock can come of the wait: the rank that is
// furthest behind needs only messages that all the others have queued.
constexpr Index window = 16384;
constexpr Index heaviest_task = window / 16;

/// With its handles a task takes some 5 KB, so there are a thousand for each core, and all that fit for a GPU.
Index weight_of_task(const Team& team) {
  if (!team.gpu_ids().empty()) return 1;
  return window / std::clamp<Index>(1024 * std::ssize(team.cpu_workers()), 2048, window);
}

/// Receive buffers fill the window once they come to an eighth of the rank's own data, or to a few megabytes.
Index weight_of_buffer(std::size_t bytes, std::size_t own_bytes) {
  return static_cast<Index>(bytes / (std::max<std::size_t>(own_bytes / 8, 8 << 20) / window));
}

// The submitting thread may share its core with a worker, so it sleeps between polls of MPI: briefly after anything has
// moved, then ever longer.
constexpr std::chrono::microseconds shortest_nap{8};
constexpr std::chrono::microseconds longest_nap{256};
constexpr Index tasks_per_poll = 64;

std::shared_ptr<Team> usable(std::shared_ptr<Team> team) {
  team->ranks().check_usable();
  if (Dispatcher::inside_task()) throw InvalidArgument("Tegula cannot be called from a generator");
  return team;
}

}  // namespace

Graph::Graph(std::shared_ptr<Team> team, bool small)
    : team_(usable(std::move(team))),
      rank_(team_->ranks().rank()),
      immediate_(small && team_->ranks().size() == 1 && team_->engine().devices().empty()),
      current_device_(team_->engine().devices().empty() ? std::nullopt : std::make_optional<devices::KeepCurrent>()),
      awake_(team_->engine(), immediate_ ? std::vector<int>() : team_->cpu_workers()),
      dispatcher_(*team_, ledger_) {}

Graph::~Graph() {
  drain_to(0);
  for (const auto& copied : copied_) {
    if (const auto tile = copied.lock()) forget_copies(*tile);
  }
  return_borrowed();
}

void Graph::return_borrowed() {
  for (const auto& tile : borrowed_) tile->give_back();
  borrowed_.clear();
}

std::optional<Index> Graph::gather(const std::vector<Argument>& arguments) {
  if (ledger_.pending() > window) drain_to(window * 3 / 4);
  if (++submitted_ % tasks_per_poll == 0) team_->ranks().progress();

  const auto written = std::ranges::find_if(arguments, [](const Argument& a) { return a.access != Access::read; });
  const int runner = (written == arguments.end() ? arguments.front() : *written).patch->owner();

  Index weight = weight_of_task(*team_);
  for (const auto& [patch, access] : arguments) {
    const std::shared_ptr<Tile>& tile = patch->tile;
    if (access != Access::read) {
      if (tile->owner() != runner) throw Error("internal error: a task writes tiles of several ranks");
      forget_copies(*tile);
    }
    if (tile->owner() == rank_) {
      use(tile);
      if (runner != rank_ && std::ranges::count(tile->holders(), runner) == 0) send(tile, runner);
    } else if (runner == rank_ && !tile->defined()) {
      receive(tile);
      weight += weight_of_buffer(tile->bytes(), team_->reserved() + borrowed_bytes_);
    }
  }
  return runner == rank_ ? std::optional(std::min(weight, heaviest_task)) : std::nullopt;
}

void Graph::run_here(const Body& body, const std::vector<Argument>& arguments) {
  if (ledger_.failed()) return;
  try {
    std::vector<Block<std::byte>> blocks;
    blocks.reserve(arguments.size());
    for (const auto& [patch, access] : arguments) {
      const Block<std::byte> tile = patch->tile->at_hand();
      const Index offset = (patch->row + (patch->col * tile.ld)) * static_cast<Index>(patch->tile->element());
      blocks.push_back({tile.data + offset, patch->rows, patch->cols, tile.ld});
    }
    if (ledger_.abandoned) return;
    body.run(nullptr, blocks);
    ++ledger_.cpu_tasks;
  } catch (...) {
    ledger_.fail(Failure::current());
  }
}

void Graph::use(const std::shared_ptr<Tile>& tile) {
  if (!tile->borrowed() || !borrowed_.insert(tile).second) return;
  tile->borrow();
  borrowed_bytes_ += tile->bytes();
}

void Graph::send(const std::shared_ptr<Tile>& tile, int to) {
  if (tile->holders().empty()) copied_.push_back(tile);
  tile->holders().push_back(to);
  ++messages_;
  bytes_sent_ += static_cast<Index>(tile->bytes());
  team_->ranks().send(*tile, to, ledger_);
}

void Graph::receive(const std::shared_ptr<Tile>& tile) {
  copied_.push_back(tile);
  tile->define(ledger_.failed());
  team_->ranks().receive(*tile, tile->owner(), ledger_);
}

void Graph::forget_copies(Tile& tile) const {
  if (tile.owner() != rank_) {
    tile.drop();
  } else if (!tile.holders().empty()) {
    tile.holders().clear();
  }
}

void Graph::drain_to(Index weight) {
  if (immediate_) return;
  for (auto nap = shortest_nap;;) {
    const Traffic traffic = ledger_.pending() > weight ? team_->ranks().progress() : Traffic::none;
    nap = traffic == Traffic::waiting ? std::min(2 * nap, longest_nap) : shortest_nap;
    if (traffic == Traffic::moving) continue;
    if (ledger_.wait_until_at_most(weight, traffic == Traffic::none ? std::chrono::seconds(1) : nap)) return;
  }
}

void Graph::wait() {
  drain_to(0);
  ledger_.abandoned = false;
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
