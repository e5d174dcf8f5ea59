#include "tiles/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tiles/defaults.hpp"

namespace tegula::detail {
namespace {

using Operands = std::vector<Call::Operand>;

Operands present(Operands operands) {
  std::erase_if(operands, [](const Call::Operand& operand) { return operand.region == nullptr; });
  return operands;
}

std::string holds_nothing(std::string_view routine, std::string_view name) {
  return fmt::format("{}: {} holds nothing: it was moved from, or never made", routine, name);
}

std::shared_ptr<ContextImpl> first_context(std::string_view routine, const Operands& operands) {
  for (const auto& operand : operands) {
    if (auto context = operand.region != nullptr ? context_of(*operand.region) : nullptr) return context;
  }
  throw InvalidArgument(holds_nothing(routine, operands.front().name));
}

/// One core gets through so many entries in the time that it takes to wake the others.
constexpr double most_for_one_pass = 1 << 20;

/// A caller who has cut a small matrix into tiles gets a graph of them.
bool are_small(const Operands& operands, Call::Cost cost) {
  return !operands.empty() && std::ranges::all_of(operands, [cost](const Call::Operand& operand) {
    const Region& a = *operand.region;
    const TileSize tile = a.storage ? a.storage->distribution.tile : TileSize{};
    const Shape shape{a.rows, a.cols};
    const std::size_t element =
        a.storage && a.storage->buffer ? a.storage->buffer->element : 0;  // Else its tiles tell.
    return (cost == Call::Cost::cubic ? is_small(shape, element) : shape.area() <= most_for_one_pass) &&
           (tile == TileSize{} || (tile.rows >= a.rows && tile.cols >= a.cols));
  });
}

/// The stream of the first array, if the call is small, on one rank, and all its arrays lie on one GPU.
std::optional<CallerStream> stream_for(const ContextImpl& context, const Operands& operands, Call::Cost cost) {
  if (context.gpu_ids().empty() || context.ranks().size() > 1 || !are_small(operands, cost)) return std::nullopt;
  std::optional<CallerStream> first;
  for (const Call::Operand& operand : operands) {
    if (!operand.region->storage || operand.region->storage->context.get() != &context) return std::nullopt;
    for (const auto& [extent, array] : extents(*operand.region)) {
      if (!first) first = {array->place.device, array->stream};
      if (array->place.device == devices::host || array->place.device != first->device) return std::nullopt;
    }
  }
  return first && devices::serves(first->stream, first->device) ? first : std::nullopt;
}

}  // namespace

Call::Call(std::string_view routine, const Operands& operands, const Digest& options, Cost cost)
    : Call(routine, first_context(routine, operands), present(operands), options, cost) {}

Call::Call(std::string_view routine, const Context& context, const Digest& options)
    : Call(routine, context.impl(), {}, options, Cost::cubic) {}

Call::Call(std::string_view routine, const std::shared_ptr<ContextImpl>& context, const Operands& operands,
           Digest digest, Cost cost)
    : routine_(routine), graph_(context, routine, are_small(operands, cost), stream_for(*context, operands, cost)) {
  agree_on(operands, digest);
  learn_about(operands);
  prepare_memory(operands);
}

void Call::agree_on(const Operands& operands, Digest digest) {
  collective_try(graph_.ranks(), [&] {
    for (const auto& [name, a, written] : operands) {
      if (!a->storage) throw InvalidArgument(holds_nothing(routine_, name));
      if (a->storage->context != graph_.context()) refuse(fmt::format("{} belongs to another context", name));
      if (!a->storage->defect.empty()) refuse(fmt::format("the view {} is unusable: {}", name, a->storage->defect));
      digest.add(a->row, a->col, a->rows, a->cols, a->storage->digest, written);
    }
    graph_.monitor().poll();
  });
  std::array<Index, 2> extremes{digest.add(routine_).value(), -digest.value()};
  graph_.ranks().max(extremes);
  if (extremes[0] != -extremes[1]) {
    throw InvalidArgument(
        "the ranks disagree: all must call the same routine, with the same shapes, distributions and options");
  }
}

void Call::learn_about(const Operands& operands) {
  // One flag for aliasing; then, for each operand, one against BLAS, and one per rank if it has mirrors to be written.
  const auto mirror_count = [&](const Operand& operand) {
    const auto& buffer = operand.region->storage->buffer;
    return operand.written && buffer && buffer->mirrored ? graph_.ranks().size() : 0;
  };
  std::vector<Index> flags{0};
  for (const Operand& one : operands) {
    for (const Operand& other : operands) {
      if (!one.written || &one == &other) continue;
      // Tiles travel whole, so a write to one operand would outdate the other ranks' copies of its neighbour.
      const bool neighbours = graph_.ranks().size() > 1 && share_a_tile(*one.region, *other.region);
      if (neighbours || may_overlap(*one.region, *other.region)) flags[0] = 1;
    }
    flags.push_back(detail::suits_blas(*one.region) ? 0 : 1);
    for (int rank = 0; rank < mirror_count(one); ++rank) {
      flags.push_back(rank == graph_.rank() && !extents(*one.region).empty() ? 1 : 0);
    }
  }
  graph_.ranks().max(flags);

  auto flag = flags.begin();
  aliased_ = *flag++ != 0;
  for (const Operand& operand : operands) {
    Facts facts{operand.region->storage.get(), *flag++ == 0, {0}};
    for (int rank = 0; rank < mirror_count(operand); ++rank) {
      if (*flag++ != 0 && rank != 0) facts.mirrors.push_back(rank);
    }
    facts_.insert(operand.written ? facts_.begin() : facts_.end(), std::move(facts));
  }
}

void Call::prepare_memory(const Operands& operands) {
  for (const Operand& operand : operands) {
    if (const auto& tiles = operand.region->storage->tiles; tiles && tiles->on_gpus()) graph_.keep_to_gpus();
    for (const auto& [extent, array] : extents(*operand.region)) {
      if (array->place.device != devices::host) graph_.keep_to_gpus();
      if (graph_.stream() == CallerStream{array->place.device, array->stream}) continue;
      try {
        if (array->place.reachable || array->stream != nullptr)
          devices::synchronize(array->place.device, array->stream);
      } catch (const ResourceError&) {
        graph_.fail(Failure::current());
      }
    }
  }
}

const Call::Facts& Call::facts_of(const Region& a) const {
  return *std::ranges::find(facts_, a.storage.get(), &Facts::storage);
}

void Call::refuse(const std::string& reason) const { throw InvalidArgument(fmt::format("{}: {}", routine_, reason)); }

void Call::expect_shape(std::string_view name, const Region& a, Shape shape) const {
  if (Shape{a.rows, a.cols} != shape) {
    refuse(fmt::format("{} is {} x {}, but must be {} x {}", name, a.rows, a.cols, shape.rows, shape.cols));
  }
}

Report Call::finish(std::string method, const Distribution& distribution) {
  graph_.write_back();
  graph_.wait();
  graph_.return_borrowed();
  Report report{std::move(method), distribution.tile, distribution.grid};
  graph_.describe(report);
  report.real_arithmetic = real_arithmetic;
  const auto elapsed = [&](Clock::time_point until) { return seconds(until - start_); };
  std::vector<double> ends(graph_.stages().size());
  std::ranges::transform(graph_.stage_ends(), ends.begin(), elapsed);
  ends.back() = elapsed(Clock::now());
  ends.push_back(static_cast<double>(context().budget().peak()));  // It shares the collective.
  graph_.ranks().combine(Reduction::max, ends);
  report.most_memory = static_cast<Index>(ends.back());
  ends.pop_back();
  for (std::size_t k = 0; k < ends.size(); ++k) {
    if (ends.size() > 1) report.stages.push_back({graph_.stages()[k], std::max(ends[k] - report.seconds, 0.0)});
    report.seconds = std::max(report.seconds, ends[k]);
  }
  return report;
}

Report Call::finish_again(const Report& first) {
  Report report = finish(first.method, {first.tile, first.grid});
  report.sweeps = first.sweeps;
  report.krylov_steps = first.krylov_steps;
  return report;
}

}  // namespace tegula::detail
