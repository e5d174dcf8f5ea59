// Shows how far a call has come, on stderr.
#pragma once

#include <functional>
#include <optional>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

/// A bar if stderr is a terminal. Otherwise a line now and then, if that is `wanted`. Empty where nothing is shown.
std::function<void(const Progress&)> progress_display(const Launch& launch, std::optional<bool> wanted);

}  // namespace tegula::cli
