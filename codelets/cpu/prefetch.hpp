// A prefetch for writing.
#pragma once

namespace tegula::detail::cpu {

/// Fetches a cache line, and takes it from the other cores that have read it. On x86 `__builtin_prefetch` does only the
/// first, unless the whole program is compiled for it.
template <class T>
[[gnu::always_inline]] inline void prefetch_for_write(const T* address) {
#if defined(__x86_64__) && defined(__clang__)
  asm volatile("prefetchw %0" : : "m"(*address));  // clang has no operand for a bare address.
#elif defined(__x86_64__)
  asm volatile("prefetchw %a0" : : "p"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace tegula::detail::cpu
