// Operands of a call so short that framing it would take longer than its work.
#pragma once

#include <optional>

#include "tiles/storage.hpp"

namespace tegula::detail {

/// Whether the calling thread may do a call's work without a `Call`: it is alone, and nobody is watching.
inline bool is_unattended(const ContextImpl& context) {
  return context.ranks().size() == 1 && context.gpu_ids().empty() && context.trace() == nullptr &&
         !context.progress().callback && context.cancels == context.cancels_heeded && !Dispatcher::inside_task() &&
         !ProgressMonitor::inside_callback();
}

/// A region of this context's as it is stored, if that is one array that no stream writes.
template <class T>
std::optional<Block<T>> untiled(const Region& a, const ContextImpl& context) {
  if (!a.storage || a.storage->context.get() != &context || !a.storage->buffer || a.rows == 0 || a.cols == 0)
    return std::nullopt;
  const UserBuffer& buffer = *a.storage->buffer;
  if (buffer.arrays.size() != 1 || buffer.arrays.front().stream != nullptr) return std::nullopt;
  const Origin origin = buffer.transposed ? buffer.origin(a.col, a.row) : buffer.origin(a.row, a.col);
  return Block<T>{static_cast<T*>(origin.data), buffer.transposed ? a.cols : a.rows,
                  buffer.transposed ? a.rows : a.cols, origin.ld};
}

}  // namespace tegula::detail
