#include "runtime/device/gpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <tegula/error.hpp>

#include "runtime/context/environment.hpp"
#include "runtime/context/fork.hpp"
#include "runtime/device/devices.hpp"
#include "runtime/executors/engine.hpp"

namespace tegula::detail {

GpuChoice choose_gpus(const ContextOptions& options, Sharing same_gpus) {
  const bool named = !options.gpu_ids.empty();
  const bool by_option = named || options.gpus != any_count;
  const int count = by_option ? options.gpus : own_variable("TEGULA_GPUS").value_or(any_count);
  const char* const source = by_option ? (named ? "the option gpu_ids" : "the option gpus") : "TEGULA_GPUS";
  if (count == 0) return {{}, source, true};

  const std::string obstacle = is_forked() ? "CUDA does not survive a fork" : devices::obstacle();
  const int visible = obstacle.empty() ? devices::count() : 0;
  const auto refuse = [&](const std::string& asked) {
    throw ResourceError(fmt::format("Context: {} asked for, but {} can be seen{}", asked, visible,
                                    obstacle.empty() ? "" : " (" + obstacle + ")"));
  };
  for (const int id : options.gpu_ids) {
    if (id >= visible) refuse(fmt::format("GPU {} was", id));
  }
  if (named) return {options.gpu_ids, source, true, true};
  if (count > visible) refuse(count == 1 ? "1 GPU was" : fmt::format("{} GPUs were", count));
  if (visible == 0) return {{}, obstacle};

  std::vector<int> ids(static_cast<std::size_t>(count == any_count ? visible : count));
  std::iota(ids.begin(), ids.end(), 0);
  if (count == any_count && same_gpus.among == 1) return {ids, "all that are visible"};
  if (count == any_count) return {same_gpus.share(ids), fmt::format("{} ranks share {}", same_gpus.among, visible)};
  for (int& id : ids) id = ((same_gpus.place * count) + id) % visible;
  return {ids, source, true};
}

void GpuChoice::settle_for(const Engine& engine, bool has_cores) {
  if (std::ranges::all_of(ids, [&](int id) { return engine.device(id) != nullptr; })) return;
  const std::size_t count = std::min(ids.size(), engine.devices().size());
  if (named || !(counted ? count == ids.size() : count > 0 || has_cores)) {
    throw ResourceError(
        "Context: a GPU cannot be added while a context, matrix or result made without it is alive; make the context "
        "with the most GPUs first");
  }
  ids.resize(count);
  for (std::size_t k = 0; k < count; ++k) ids[k] = engine.devices()[k].id;
  reason = "those of an earlier context that is still alive";
}

}  // namespace tegula::detail
