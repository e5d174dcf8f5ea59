// The child of a `fork` has one thread. The others, StarPU's workers among them, are gone, and may have held locks.
#pragma once

#include <pthread.h>

namespace tegula::detail {

/// To be called before StarPU starts.
void watch_for_forks();

/// Whether StarPU was started in an ancestor of this process, and so must not be touched.
bool is_forked();

/// The process's only T. A forked child gets a new one. It is never destroyed, so static destructors may use it.
template <class T>
T& process_wide() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T; });
    return new T;
  }();
  return *instance;
}

}  // namespace tegula::detail
