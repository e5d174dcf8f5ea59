// How far submission runs ahead of the workers. A pending task takes memory, and a receive takes its buffer at once.
//
// A message weighs 1, and a task also weighs what it has sent for. No deadlock can come of the wait: the rank that is
// furthest behind needs only messages that all the others have queued.
#pragma once

#include <algorithm>
#include <cstddef>

#include <tegula/types.hpp>

namespace tegula::detail::submission_window {

inline constexpr Index most = 16384;

/// However large the buffers, a few may be on their way: the next panel comes while this one is in use.
inline constexpr Index heaviest_task = most / 3;

/// With its handles a task takes some 5 KB, so there are a thousand for each core, and all that fit for a GPU.
inline Index weight_of_task(Index cpus, bool gpus) {
  return gpus ? 1 : most / std::clamp<Index>(1024 * cpus, 2048, most);
}

/// Receive buffers fill the window once they come to an eighth of the rank's own data, or to a few megabytes if the cap
/// on its memory allows.
inline Index weight_of_buffer(std::size_t bytes, std::size_t own_bytes, std::size_t cap) {
  const std::size_t allowed = std::max({own_bytes / 8, std::min<std::size_t>(4 << 20, cap / 16), std::size_t{1}});
  return static_cast<Index>(bytes * most / allowed);
}

/// Buffers that are packed only to be sent fill it at 16 MB, or at a sixteenth of the cap.
inline Index weight_of_send_buffer(std::size_t bytes, std::size_t cap) {
  return std::clamp<Index>(weight_of_buffer(bytes, std::min<std::size_t>(128 << 20, cap / 2), cap), 1, heaviest_task);
}

}  // namespace tegula::detail::submission_window
