#include "runtime/executors/planner.hpp"

#include <algorithm>
#include <functional>

#include "runtime/executors/costs.hpp"
#include "runtime/executors/forecaster.hpp"
#include "runtime/graph/submission_window.hpp"

namespace tegula {
namespace {

template <class Combine>
void absorb(Plan::Load& into, const Plan::Load& load, const Combine& combine) {
  for (const auto count : {&Plan::Load::memory, &Plan::Load::tasks, &Plan::Load::messages, &Plan::Load::bytes_sent,
                           &Plan::Load::bytes_received})
    into.*count = combine(into.*count, load.*count);
  for (const auto amount : {&Plan::Load::flops, &Plan::Load::seconds})
    into.*amount = combine(into.*amount, load.*amount);
}

const Plan::Path& later(const Plan::Path& a, const Plan::Path& b) { return b.seconds > a.seconds ? b : a; }

Plan::Path extended(const Plan::Path& a, const Plan::Path& b, int sign = 1) {
  return {a.tasks + (sign * b.tasks), a.flops + (sign * b.flops), a.seconds + (sign * b.seconds),
          a.messages + (sign * b.messages)};
}

}  // namespace

Plan::Load Plan::Part::total() const {
  Load sum;
  for (const Load& load : ranks) absorb(sum, load, std::plus());
  return sum;
}

Plan::Load Plan::Part::most() const {
  Load largest;
  for (const Load& load : ranks) absorb(largest, load, std::ranges::max);
  return largest;
}

double Plan::Part::imbalance() const {
  return total().flops > 0 ? most().flops * static_cast<double>(ranks.size()) / total().flops : 1;
}

double Plan::Part::parallelism() const {
  return critical_path.seconds > 0 ? total().seconds / critical_path.seconds : 0;
}

namespace detail {

/// It goes with its tile, and so frees the memory at the point of the submission where a run would.
struct Planner::Shadow {
  struct Holder {
    int rank;
    bool is_charged;
    Plan::Path arrival;
  };

  Planner* planner;
  int owner;
  Index bytes;
  std::optional<Index> born;  ///< When it was first written, by its owner's `submitted`.
  bool was_sent = false;
  std::pmr::vector<Holder> holders{&planner->arena_};
  Index sends = 0;  ///< Of those copies, by the owner itself.
  Plan::Path written;
  Plan::Path read;
  Forecaster::History history;

  Shadow(Planner* its, const Tile& tile) : planner(its), owner(tile.owner()), bytes(static_cast<Index>(tile.bytes())) {}
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  Shadow(Shadow&&) = delete;
  Shadow& operator=(Shadow&&) = delete;

  ~Shadow() {
    drop_copies();
    if (!born) return;
    // A step overlaps the next, so what lasts for a step is there for two. A send may wait for as long as a receive.
    Rank& rank = planner->state(owner);
    rank.own_bytes -= bytes;
    rank.other_bytes += bytes;
    const Index age = rank.submitted - *born;
    rank.own_lingering.emplace(
        rank.submitted + (age >= submission_window::most ? 0 : (was_sent ? submission_window::most : age)), bytes);
  }

  void drop_copies() {
    for (const Holder& holder : holders) let_go(holder);
    holders.clear();
    sends = 0;
    history.drop_copies();
  }

  void let_go(const Holder& holder) const {
    Rank& rank = planner->state(holder.rank);
    if (planner->follows(holder.rank)) rank.copies_lingering.emplace(rank.submitted + submission_window::most, bytes);
  }
};

Planner::Planner(const PlanOptions& options)
    : forecaster_(options.machine ? std::make_unique<Forecaster>(options) : nullptr),
      task_weight_(submission_window::weight_of_task(options.cpus, options.gpus > 0)),
      gpus_(options.gpus > 0),
      only_(options.rank),
      ranks_(static_cast<std::size_t>(options.ranks)) {
  next_stage("input");
}

Planner::~Planner() = default;

Planner::Shadow& Planner::shadow_of(Tile& tile) {
  if (!tile.shadow())
    tile.shadow() = std::allocate_shared<Shadow>(std::pmr::polymorphic_allocator<>(&arena_), this, tile);
  return *static_cast<Shadow*>(tile.shadow().get());
}

void Planner::drop_copies(Tile& tile) {
  auto* const shadow = static_cast<Shadow*>(tile.shadow().get());
  if (shadow == nullptr) return;
  shadow->drop_copies();
  if (!shadow->planner->follows(tile.owner())) tile.shadow().reset();
}

void Planner::send(Shadow& tile, int from, int to, const Plan::Path& since, Index earlier) {
  if (follows(from)) {
    ++load(from).messages;
    load(from).bytes_sent += tile.bytes;
    fan_out_ = std::max(fan_out_, earlier + 1);
    advance(from, 1);
  }
  if (follows(to)) {
    load(to).bytes_received += tile.bytes;
    state(to).other_bytes += tile.bytes;
    advance(to, 1);
  }
  const double on_the_wire = static_cast<double>(tile.bytes * (earlier + 1)) / costs::network_bandwidth;
  tile.holders.push_back(
      {to, false, extended(since, {.seconds = 1e-6 * (costs::network_latency + on_the_wire), .messages = 1})});
  tile.was_sent = true;
}

Plan::Path Planner::fetch(Shadow& tile, int to, Index& weight) {
  auto holder = std::ranges::find(tile.holders, to, &Shadow::Holder::rank);
  if (holder == tile.holders.end()) {
    send(tile, tile.owner, to, later(floor_, tile.written), tile.sends++);
    holder = tile.holders.end() - 1;
  }
  if (!std::exchange(holder->is_charged, true)) {
    weight += submission_window::weight_of_buffer(static_cast<std::size_t>(tile.bytes),
                                                  static_cast<std::size_t>(state(to).own_bytes), SIZE_MAX);
  }
  return holder->arrival;
}

void Planner::broadcast(Tile& tile, const BroadcastTree& tree) {
  Shadow& shadow = shadow_of(tile);
  const std::vector<int>& ranks = tree.ranks();
  std::erase_if(shadow.holders, [&](const Shadow::Holder& holder) {
    const bool is_replaced = std::ranges::count(ranks, holder.rank) > 0;
    if (is_replaced) shadow.let_go(holder);
    return is_replaced;
  });
  const std::size_t before = shadow.holders.size();
  for (std::size_t k = 1; k < ranks.size(); ++k) {
    const std::size_t parent = tree.parent(k);
    const Plan::Path since = parent == 0 ? later(floor_, shadow.written) : shadow.holders[before + parent - 1].arrival;
    send(shadow, ranks[parent], ranks[k], since,
         parent == 0 ? shadow.sends++ : static_cast<Index>((k - 1) % tree.fan_out()));
  }
  if (forecaster_) forecaster_->broadcast(tile, shadow.history, tree);
}

double Planner::submit(Priority priority, const Body::Traits& traits, const Arguments& arguments,
                       const std::function<void(const std::shared_ptr<Tile>&)>& copied) {
  ++walked_;
  const int runner = runner_of(arguments);
  Plan::Path start = floor_;
  Index weight = task_weight_;
  for (const auto& [patch, access] : arguments) {
    if (access != Access::read) drop_copies(*patch->tile);
    if (!follows(runner) && !follows(patch->owner())) continue;
    Shadow& tile = shadow_of(*patch->tile);
    if (tile.owner != runner && tile.holders.empty()) copied(patch->tile);
    start = later(start, tile.owner == runner ? tile.written : fetch(tile, runner, weight));
    if (access == Access::read) continue;
    start = later(start, tile.read);
    if (tile.born) continue;
    tile.born = state(runner).submitted;
    state(runner).own_bytes += tile.bytes;
  }
  if (!follows(runner)) return 0;

  const costs::Device& device = gpus_ && traits.has_cuda ? costs::gpu : costs::core;
  const double time = 1e-6 * device.time(traits.flops, traits.panel, bytes_touched(arguments));
  const Plan::Path end = extended(start, {.tasks = 1, .flops = traits.flops, .seconds = time});
  if (!only_) longest_ = later(longest_, end);
  for (const auto& [patch, access] : arguments) {
    if (patch->owner() != runner) continue;
    Plan::Path& last = access == Access::read ? shadow_of(*patch->tile).read : shadow_of(*patch->tile).written;
    last = later(last, end);
  }
  ++load(runner).tasks;
  load(runner).flops += traits.flops;
  load(runner).seconds += time;
  weight = std::min(weight, submission_window::heaviest_task);
  advance(runner, weight);
  if (forecaster_) {
    std::pmr::vector<Forecaster::History*> histories(&arena_);
    for (const Argument& argument : arguments) histories.push_back(&shadow_of(*argument.patch->tile).history);
    forecaster_->submit(priority, traits, arguments, histories, weight);
  }
  return traits.flops;
}

void Planner::advance(int rank, Index weight) {
  Rank& its = state(rank);
  load(rank).memory = std::max(load(rank).memory, its.own_bytes + its.other_bytes);
  its.submitted += weight;
  its.release(its.own_lingering, its.submitted);
  its.release(its.copies_lingering, its.submitted);
}

void Planner::Rank::release(Lingering& tiles, Index before) {
  for (; !tiles.empty() && tiles.top().first < before; tiles.pop()) other_bytes -= tiles.top().second;
}

void Planner::collective(std::size_t bytes) {
  if (forecaster_) forecaster_->collective(bytes);
}

void Planner::wait() {
  if (forecaster_) forecaster_->wait();
  ++waits_;
  floor_ = longest_;
  for (Rank& rank : ranks_) {
    rank.release(rank.own_lingering);
    rank.release(rank.copies_lingering);
  }
}

// The longest chain may now be another one, with fewer of anything but seconds.
void Planner::close_stage() {
  if (stages_.empty()) return;
  const Plan::Path added = extended(longest_, std::exchange(before_stage_, longest_), -1);
  stages_.back().critical_path = {std::max<Index>(added.tasks, 0), std::max(added.flops, 0.0), added.seconds,
                                  std::max<Index>(added.messages, 0)};
}

// A stage's own tiles get their memory only as its tasks run, and those yield to the stage before. So of that one's own
// tiles, which may still wait to be sent, only the later half is counted with them.
void Planner::next_stage(std::string_view name) {
  if (forecaster_) forecaster_->next_stage();
  close_stage();
  for (Rank& rank : ranks_) {
    Lingering& tiles = rank.own_lingering;
    for (std::size_t k = tiles.size() / 2; k > 0; --k, tiles.pop()) rank.other_bytes -= tiles.top().second;
  }
  stages_.push_back({std::string(name), std::vector<Plan::Load>(ranks_.size()), {}});
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) advance(rank, 0);
}

Plan Planner::take() {
  close_stage();
  Plan plan{{}, {}, {}, {"all", std::vector<Plan::Load>(ranks_.size()), {}}, std::exchange(stages_, {}), walked_};
  for (const Plan::Part& stage : plan.stages) {
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      Plan::Load& sum = plan.whole.ranks[rank];
      const Index peak = std::max(sum.memory, stage.ranks[rank].memory);
      absorb(sum, stage.ranks[rank], std::plus());
      sum.memory = peak;
    }
  }
  plan.whole.critical_path = extended(longest_, std::exchange(before_plan_, longest_), -1);
  plan.waits = std::exchange(waits_, 0);
  plan.fan_out = std::exchange(fan_out_, 0);
  if (forecaster_) forecaster_->describe(plan);
  walked_ = 0;
  next_stage("input");
  return plan;
}

}  // namespace detail
}  // namespace tegula
