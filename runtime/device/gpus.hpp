// Which GPUs a rank takes.
#pragma once

#include <string>
#include <vector>

#include <tegula/context.hpp>

#include "runtime/comm/sharing.hpp"

namespace tegula::detail {

class Engine;

struct GpuChoice {
  std::vector<int> ids;
  std::string reason;
  bool counted = false;  ///< Whether their number was asked for.
  bool named = false;    ///< Whether these very ones were.

  /// A running engine cannot gain a GPU. Takes others that it has in their place, as far as the request allows.
  void settle_for(const Engine& engine, bool has_cores);
};

/// Throws `ResourceError` if some were asked for that cannot be used.
GpuChoice choose_gpus(const ContextOptions& options, Sharing same_gpus);

}  // namespace tegula::detail
