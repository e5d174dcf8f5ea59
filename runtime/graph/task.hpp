// A codelet bound to its arguments.
//
// A codelet is a copyable struct with
//   name                      for traces and errors;
//   cpu(arguments...)         its body, whose parameter types are its access modes: `In`, `Out`, `InOut`, or a `List`;
//   cuda(gpu, arguments...)   optionally, the same on a device;
//   flops(shapes...)          optionally, for the scheduler, plans and progress; a list counts as its windows stacked;
//   panel = true              optionally, if it is slow per flop and on the critical path;
//   on_device = true          optionally, if no core is to take it where there is a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/device/gpu.hpp"
#include "runtime/graph/tile.hpp"

namespace tegula::detail {

#ifdef TEGULA_CUDA
inline constexpr bool built_with_cuda = true;
#else
inline constexpr bool built_with_cuda = false;
#endif

enum class Access { read, write, update };

struct Priority {
  int level = 0;          ///< Of the tasks that are ready, the one with the highest runs first.
  bool critical = false;  ///< Whether the next panel waits for it. On a GPU it then overtakes tasks that have begun.

  /// A level among all stages, of which the earlier go first.
  [[nodiscard]] int in_stage(std::size_t stage) const { return level - (static_cast<int>(stage) << 24); }
};

struct Argument {
  const Patch* patch;
  Access access;
};

using Arguments = std::vector<Argument>;

/// The rank that runs a task.
inline int runner_of(const Arguments& arguments) {
  const auto written = std::ranges::find_if(arguments, [](const Argument& a) { return a.access != Access::read; });
  return (written == arguments.end() ? arguments.front() : *written).patch->owner();
}

inline double bytes_touched(const Arguments& arguments) {
  double bytes = 0;
  for (const Argument& a : arguments) bytes += a.patch->shape().area() * static_cast<double>(a.patch->tile->element());
  return bytes;
}

class Body {
 public:
  struct Traits {
    const char* name;
    double flops;
    bool has_cuda;  ///< Also in a build without CUDA, which can plan for GPUs.
    bool panel;
    bool on_device;
  };

  explicit Body(const Traits& its) : traits(its) {}
  virtual ~Body() = default;
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;
  Body(Body&&) = delete;
  Body& operator=(Body&&) = delete;

  /// Runs on `gpu`, or on this core if that is null. There is one block per window, in order, with `ld` in entries.
  virtual void run(Gpu* gpu, std::span<const Block<std::byte>> blocks) const = 0;

  /// Moves it to the heap, where it can outlast its submission.
  virtual std::unique_ptr<Body> detach() = 0;

  const Traits traits;
};

/// How a parameter type of a body is given at submission, and handed over when it runs.
template <class P>
struct Parameter;

template <template <class> class Mode, class T>
struct Parameter<Mode<T>> {
  using Given = Window<T>;
  static constexpr Access access = std::same_as<Mode<T>, In<T>>    ? Access::read
                                   : std::same_as<Mode<T>, Out<T>> ? Access::write
                                                                   : Access::update;

  static std::span<const Given> windows(const Given& window) { return {&window, 1}; }

  static Mode<T> bind(std::span<const Block<std::byte>> blocks) {
    return {{reinterpret_cast<T*>(blocks[0].data), blocks[0].rows, blocks[0].cols, blocks[0].ld}};
  }
};

template <class P>
struct Parameter<List<P>> {
  using Given = std::vector<typename Parameter<P>::Given>;
  static constexpr Access access = Parameter<P>::access;

  static std::span<const typename Given::value_type> windows(const Given& list) { return list; }

  static std::vector<P> bind(std::span<const Block<std::byte>> blocks) {
    std::vector<P> list(blocks.size());
    for (std::size_t i = 0; i < list.size(); ++i) list[i] = Parameter<P>::bind(blocks.subspan(i, 1));
    return list;
  }
};

template <class Codelet, class = decltype(&Codelet::cpu)>
class Bound;

template <class Codelet, class... Ps>
class Bound<Codelet, void (Codelet::*)(Ps...) const> final : public Body {
 public:
  Bound(Codelet codelet, const typename Parameter<Ps>::Given&... given)
      : Body({Codelet::name, flops(codelet, stacked(Parameter<Ps>::windows(given))...), has_cuda, is_panel, on_device}),
        codelet_(std::move(codelet)) {
    std::size_t at = 0;
    ((starts_[at + 1] = starts_[at] + Parameter<Ps>::windows(given).size(), ++at), ...);
  }

  using Starts = std::array<std::size_t, sizeof...(Ps) + 1>;
  Bound(const Traits& its, Codelet codelet, const Starts& starts)
      : Body(its), codelet_(std::move(codelet)), starts_(starts) {}

  std::unique_ptr<Body> detach() override { return std::make_unique<Bound>(traits, std::move(codelet_), starts_); }

  static void list(Arguments& all, const typename Parameter<Ps>::Given&... given) {
    all.clear();
    const auto append = [&all](const auto& windows, Access access) {
      for (const Patch& window : windows) all.push_back({&window, access});
    };
    (append(Parameter<Ps>::windows(given), Parameter<Ps>::access), ...);
  }

  void run(Gpu* gpu, std::span<const Block<std::byte>> blocks) const override {
    invoke(gpu, blocks, std::index_sequence_for<Ps...>{});
  }

 private:
  // What is optional is found by its name alone, so that a wrong signature does not compile.
  static constexpr bool is_panel = requires { requires Codelet::panel; };
  static constexpr bool on_device = requires { requires Codelet::on_device; };
  static constexpr bool has_cuda = requires { &Codelet::cuda; };

  static Shape stacked(const auto& windows) {
    Shape shape;
    for (const Patch& window : windows) shape = {shape.rows + window.rows, window.cols};
    return shape;
  }

  static double flops([[maybe_unused]] const Codelet& codelet, [[maybe_unused]] auto... shapes) {
    if constexpr (requires { &Codelet::flops; }) return codelet.flops(shapes...);
    return 0;
  }

  template <std::size_t... I>
  void invoke([[maybe_unused]] Gpu* gpu, std::span<const Block<std::byte>> blocks,
              std::index_sequence<I...> /*each*/) const {
    const auto of = [&](std::size_t i) { return blocks.subspan(starts_[i], starts_[i + 1] - starts_[i]); };
    if constexpr (built_with_cuda && has_cuda) {
      if (gpu != nullptr) return codelet_.cuda(*gpu, Parameter<Ps>::bind(of(I))...);
    }
    codelet_.cpu(Parameter<Ps>::bind(of(I))...);
  }

  Codelet codelet_;
  Starts starts_{};
};

}  // namespace tegula::detail
