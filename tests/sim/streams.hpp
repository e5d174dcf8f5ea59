// Streams. Work runs as late as CUDA's rules allow, so that a missing wait reads stale data every time.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace tegula::sim {

using Work = std::function<void()>;

/// Queues work. A null stream is the current device's legacy default stream.
void enqueue(cudaStream_t stream, Work work);

/// As `enqueue`, for work that needs the stream to be one of the current device's.
void enqueue_on_current_device(cudaStream_t stream, Work work);

void finish_stream(cudaStream_t stream);
void finish_device(int device);
void finish_all_devices();
void destroy_streams_of(int device);

}  // namespace tegula::sim
