#include "tools/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

namespace tegula::cli {
namespace {

constexpr int bar_width = 20;
constexpr double seconds_per_line = 30;

std::string as_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string describe(const Progress& progress) {
  std::string text = as_duration(progress.seconds);
  if (const auto share = progress.fraction) {
    text = fmt::format("{:2}% {}", static_cast<int>(100 * *share), text);
    if (*share >= 0.01) text += fmt::format(", {} left", as_duration(progress.seconds * (1 - *share) / *share));
  }
  return fmt::format("{}  {}{}{}", text, progress.routine, progress.stage.empty() ? "" : ": ", progress.stage);
}

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

std::function<void(const Progress&)> progress_display(const Launch& launch, std::optional<bool> wanted) {
  if (!launch.is_root() || !wanted.value_or(can_redraw())) return {};
  if (can_redraw()) {
    return [&launch](const Progress& progress) {
      const auto filled = static_cast<std::size_t>(progress.fraction.value_or(0) * bar_width);
      launch.show(fmt::format("[{:<{}}] {}", std::string(filled, '#'), bar_width, describe(progress)));
    };
  }
  // The gaps double, so that a short call gets a few lines, and a long one not too many.
  return [&launch, last = 0.0, said = 0.0](const Progress& progress) mutable {
    if (progress.seconds < std::exchange(last, progress.seconds)) said = 0;
    if (progress.seconds < said + std::min(said, seconds_per_line)) return;
    said = progress.seconds;
    launch.say(describe(progress));
  };
}

}  // namespace tegula::cli
