// The routines of <tegula/graph.hpp>.
#include <tegula/graph.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "algorithms/parts/stored.hpp"
#include "runtime/graph/user_code.hpp"

namespace tegula::detail {
namespace {

/// A fault in what was submitted, which every rank finds at the same task.
class BadSubmission : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

decltype(auto) with_scalar(Type type, const auto& f) {
  switch (type) {
    case Type::f32: return f(float{});
    case Type::f64: return f(double{});
    case Type::c64: return f(std::complex<float>{});
    default: return f(std::complex<double>{});
  }
}

class UserBody final : public Body {
 public:
  using Places = std::vector<std::pair<Index, Index>>;

  UserBody(UserTask task, Places places)
      : Body({task.name, task.flops, static_cast<bool>(task.cuda), false, false}),
        task_(std::move(task)),
        places_(std::move(places)) {}

  void run(Gpu* gpu, std::span<const Block<std::byte>> blocks) const override {
    std::vector<TileView<std::byte>> tiles;
    for (auto place = places_.begin(); const auto& [data, rows, cols, ld] : blocks) {
      tiles.push_back({data, rows, cols, ld, place->first, place->second});
      ++place;
    }
    const UserCode inside;
    gpu == nullptr ? task_.cpu(tiles) : task_.cuda(gpu->stream(), tiles);
  }
  std::unique_ptr<Body> detach() override { return std::make_unique<UserBody>(std::move(task_), std::move(places_)); }

 private:
  UserTask task_;
  Places places_;
};

}  // namespace

struct UserTile {
  Index graph;  ///< Its number.
  Patch patch;
  Index row = 0;
  Index col = 0;
};

class UserGraph {
 public:
  struct Operand {
    Ranges rows;
    Ranges cols;
    std::function<Patch(Range, Range)> patch;
    std::function<void()> finish;
  };

  Call* call;
  std::vector<Operand> operands{};
  static inline std::atomic<Index> made = 0;
  Index number = made++;

  [[noreturn]] void refuse(const std::string& reason) const {
    throw BadSubmission(fmt::format("{}: {}", call->routine(), reason));
  }
};

std::array<Index, 2> tile_counts(const UserGraph& graph, std::size_t operand) {
  return {std::ssize(graph.operands[operand].rows), std::ssize(graph.operands[operand].cols)};
}

std::shared_ptr<const UserTile> tile_of(const UserGraph& graph, std::size_t operand, Index i, Index j) {
  const UserGraph::Operand& a = graph.operands[operand];
  if (i < 0 || j < 0 || i >= std::ssize(a.rows) || j >= std::ssize(a.cols))
    graph.refuse(fmt::format("matrix {} has no tile ({}, {}) among its {} x {} (counting from 0)", operand, i, j,
                             a.rows.size(), a.cols.size()));
  const Range rows = a.rows[static_cast<std::size_t>(i)];
  const Range cols = a.cols[static_cast<std::size_t>(j)];
  return std::make_shared<UserTile>(UserTile{graph.number, a.patch(rows, cols), rows.begin, cols.begin});
}

std::shared_ptr<const UserTile> zero_tile(UserGraph& graph, Type type, Index rows, Index cols, const UserTile& beside) {
  if (std::min(rows, cols) < 1 || std::max(rows, cols) > INT32_MAX || Shape{rows, cols}.area() > 0x1p40)
    graph.refuse(fmt::format("a tile cannot be {} x {}", rows, cols));
  return with_scalar(type, [&]<class T>(T) {
    return std::make_shared<UserTile>(
        UserTile{graph.number, zero_workspace<T>(graph.call->graph(), {rows, cols}, beside.patch.owner())});
  });
}

void submit(UserGraph& graph, int priority, UserTask task, std::span<const UserArgument> arguments) {
  constexpr int highest = 1 << 20;
  Arguments all;
  UserBody::Places places;
  for (const auto& [tile, reads, writes] : arguments) {
    if (tile == nullptr || tile->graph != graph.number)
      graph.refuse(fmt::format("{} is given a tile that is not of this call", task.name));
    const Access if_written = reads ? Access::update : Access::write;
    all.push_back({&tile->patch, writes ? if_written : Access::read});
    places.emplace_back(tile->row, tile->col);
  }
  const auto is_elsewhere = [runner = runner_of(all)](const Argument& a) {
    return a.access != Access::read && a.patch->owner() != runner;
  };
  if (std::ranges::any_of(all, is_elsewhere)) graph.refuse(fmt::format("{} writes tiles of several ranks", task.name));
  UserBody body(std::move(task), std::move(places));
  graph.call->graph().submit_body({std::clamp(priority, -highest, highest)}, body, std::move(all));
}

Report run_tasks(std::string_view name, std::span<const UserOperand> operands,
                 const std::function<void(UserGraph&)>& submit) {
  std::vector<std::string> names;
  while (names.size() < operands.size()) names.push_back(fmt::format("matrix {}", names.size()));
  std::vector<Call::Operand> listed;
  for (const UserOperand& a : operands) listed.push_back({names[listed.size()], a.region, a.written});
  Call call(name, listed);
  if (call.aliased())
    call.refuse("a matrix that may be written overlaps another, or on several ranks shares a tile with one");

  UserGraph graph{&call};
  Distribution first;
  for (const UserOperand& a : operands) {
    with_scalar(a.type, [&]<class T>(T) {
      const Stored<T> x(call, *a.region, a.written ? Access::update : Access::read, false);
      if (graph.operands.empty()) first = x.tiles().distribution();
      graph.operands.push_back({x.tiles().row_ranges(), x.tiles().col_ranges(),
                                [x](Range i, Range j) { return x.tiles()(i, j); },
                                [x, written = a.written] { written ? x.finish() : void(); }});
    });
  }
  try {
    const UserCode inside;
    submit(graph);
  } catch (const BadSubmission& error) {
    throw InvalidArgument(error.what());
  } catch (...) {  // The other ranks would wait for this one's tasks.
    call.graph().ranks().abort(
        fmt::format("{}: while its tasks were submitted: {}", name, Failure::current().message).c_str());
    throw;
  }
  for (const UserGraph::Operand& a : graph.operands) a.finish();
  return call.finish(std::string(name), first);
}

}  // namespace tegula::detail
