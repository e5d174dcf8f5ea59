#include "runtime/executors/forecaster.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tegula::detail {
namespace {

constexpr double microsecond = 1e-6;
constexpr double giga = 1e9;

std::vector<int> numbers_below(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// A product may be given a whole packed panel for a few of its rows, so only its largest window counts.
double bytes_moved(const Body::Traits& traits, const Arguments& arguments) {
  if (traits.flops == 0) return bytes_touched(arguments);
  double most = 0;
  for (const auto& [patch, access] : arguments)
    most = std::max(most, patch->shape().area() * static_cast<double>(patch->tile->element()));
  return most;
}

}  // namespace

void Forecaster::History::drop_copies() {
  if (!copies.empty())
    std::erase_if(copies, [home = copies.front().first.rank](const auto& copy) { return copy.first.rank != home; });
}

Forecaster::Forecaster(const PlanOptions& options)
    : machine_(options.machine.value_or(Machine{})),
      ranks_(options.ranks),
      precision_(options.type == Type::f32 || options.type == Type::c64 ? 2 : 1),
      replay_(ranks_, options.cpus, machine_.submission * microsecond),
      placement_(numbers_below(options.gpus)) {
  machine_.cpus = options.cpus;
  machine_.gpus = options.gpus;
  const auto ports = [this] { return Ports{replay_.add_link(), replay_.add_link()}; };
  while (std::ssize(network_) < ranks_) network_.push_back(ports());
  while (std::ssize(devices_) < Index{ranks_} * machine_.gpus)
    devices_.push_back({{replay_.add_pool(1), replay_.add_pool(1)}, ports(), ports()});
}

const Forecaster::Device& Forecaster::device(Memory gpu) const {
  return devices_[static_cast<std::size_t>((Index{gpu.rank} * machine_.gpus) + gpu.gpu)];
}

// The two ports of a bus are its two directions, so a transfer there has no second queue.
Replay::Job Forecaster::transfer(std::size_t bytes, Memory from, Memory to) const {
  const auto over = [bytes](Machine::Link link, int first, int second) {
    return Replay::Job{.seconds = static_cast<float>(static_cast<double>(bytes) / (link.bandwidth * giga)),
                       .latency = static_cast<float>(link.latency * microsecond),
                       .resource = first,
                       .second_link = second};
  };
  if (from.rank != to.rank) {
    Replay::Job job = over(machine_.network, network_[static_cast<std::size_t>(from.rank)].out,
                           network_[static_cast<std::size_t>(to.rank)].in);
    job.ranks = {from.rank, to.rank};
    if (machine_.copy > 0) job.copying = static_cast<float>(static_cast<double>(bytes) / (machine_.copy * giga));
    return job;
  }
  if (from.gpu == devices::host) return over(machine_.bus, device(to).bus.in, device(to).bus.in);
  if (to.gpu == devices::host) return over(machine_.bus, device(from).bus.out, device(from).bus.out);
  return over(machine_.peer, device(from).peer.out, device(to).peer.in);
}

// Between ranks a tile goes from host to host.
Replay::Id Forecaster::fetch(History& tile, std::size_t bytes, Memory to) {
  if (const auto found = std::ranges::find(tile.copies, to, &std::pair<Memory, Replay::Id>::first);
      found != tile.copies.end())
    return found->second;
  const Memory home = tile.copies.front().first;
  const Memory from = to.rank == home.rank ? home : Memory{to.gpu == devices::host ? home.rank : to.rank};
  const Replay::Id id = replay_.add(transfer(bytes, from, to), std::array{fetch(tile, bytes, from)});
  if (from == home) tile.readers.push_back(id);
  tile.copies.emplace_back(to, id);
  return id;
}

void Forecaster::broadcast(const Tile& tile, History& history, const BroadcastTree& tree) {
  const std::vector<int>& ranks = tree.ranks();
  if (history.copies.empty()) history.copies.emplace_back(Memory{tile.owner()}, Replay::none);
  std::erase_if(history.copies, [&](const auto& copy) {
    return std::ranges::find(ranks.begin() + 1, ranks.end(), copy.first.rank) != ranks.end();
  });
  std::vector<Replay::Id> arrivals{fetch(history, tile.bytes(), {tile.owner()})};
  for (std::size_t k = 1; k < ranks.size(); ++k) {
    const std::size_t parent = tree.parent(k);
    arrivals.push_back(replay_.add(transfer(tile.bytes(), {ranks[parent]}, {ranks[k]}), std::array{arrivals[parent]}));
    if (parent == 0) history.readers.push_back(arrivals.back());
    history.copies.emplace_back(Memory{ranks[k]}, arrivals.back());
  }
}

double Forecaster::seconds_of(const Machine::Worker& worker, const Body::Traits& traits, double bytes) const {
  const auto share = worker.shares.find(std::string_view(traits.name));
  const double rate = worker.gemm * precision_ * (share == worker.shares.end() ? 1 : share->second);
  return (worker.overhead * microsecond) + (std::max(traits.flops / rate, bytes / worker.memory) / giga);
}

void Forecaster::submit(Priority priority, const Body::Traits& traits, const Arguments& arguments,
                        std::span<History* const> histories, Index weight) {
  Memory where{runner_of(arguments)};
  if (machine_.gpus > 0 && traits.has_cuda) where.gpu = static_cast<int>(placement_.choose(arguments, traits.flops));
  if (machine_.gpus > 0) placement_.note(arguments, where.gpu);

  after_.clear();
  for (auto tile = histories.begin(); const auto& [patch, access] : arguments) {
    History& history = **tile++;
    if (history.copies.empty()) history.copies.emplace_back(Memory{patch->owner()}, Replay::none);
    const bool has_entries = history.copies.front().second != Replay::none || patch->owner() != where.rank;
    const bool replaced = access == Access::write && patch->whole();
    after_.push_back(has_entries && !replaced ? fetch(history, patch->tile->bytes(), where)
                                              : history.copies.front().second);
    if (access != Access::read) after_.insert(after_.end(), history.readers.begin(), history.readers.end());
  }

  const bool on_gpu = where.gpu != devices::host;
  const Replay::Id id = replay_.add({.seconds = static_cast<float>(seconds_of(on_gpu ? machine_.gpu : machine_.core,
                                                                              traits, bytes_moved(traits, arguments))),
                                     .priority = priority.level,
                                     .resource = on_gpu ? device(where).pools.at(traits.panel ? 1 : 0) : where.rank,
                                     .ranks = {where.rank, Replay::none},
                                     .weight = static_cast<int>(weight)},
                                    after_);

  for (auto tile = histories.begin(); const auto& [patch, access] : arguments) {
    auto& [copies, readers] = **tile++;
    if (access != Access::read) {
      copies.assign(1, {where, id});
      readers.clear();
    } else if (copies.front().first == where) {
      if (readers.size() == readers.capacity())
        std::erase_if(readers, [this](Replay::Id k) { return replay_.is_done(k); });
      readers.push_back(id);
    }
  }
}

// A reduction and a broadcast, each along a tree and in pieces.
void Forecaster::collective(std::size_t bytes) {
  if (ranks_ == 1) return;
  const auto depth = static_cast<double>(std::bit_width(static_cast<unsigned>(ranks_ - 1)));
  const auto [bandwidth, latency] = machine_.network;
  replay_.drain(2 * ((depth * latency * microsecond) + (static_cast<double>(bytes) / (bandwidth * giga))));
}

Plan::Forecast Forecaster::between(const Replay::Stage& before, const Replay::Stage& stage, double flops) const {
  const double seconds = stage.end - before.end;
  if (seconds <= 0) return {};
  auto spent = stage.chain.seconds;
  std::ranges::transform(spent, before.chain.seconds, spent.begin(), std::minus());
  const auto most = static_cast<std::size_t>(std::ranges::max_element(spent) - spent.begin());
  const double rate = machine_.gpus > 0 ? machine_.gpus * machine_.gpu.gemm : machine_.cpus * machine_.core.gemm;
  return {seconds, flops / (seconds * ranks_ * rate * precision_ * giga), static_cast<Plan::Forecast::Limit>(most),
          std::min(spent.at(most) / seconds, 1.0)};
}

void Forecaster::describe(Plan& plan) {
  Replay::Stage latest;
  for (auto part = plan.stages.begin(); const Replay::Stage& stage : replay_.take()) {
    part->forecast = between(latest, stage, part->total().flops);
    ++part;
    if (stage.end > latest.end) latest = stage;
  }
  plan.whole.forecast = between({}, latest, plan.whole.total().flops);
}

}  // namespace tegula::detail
