#include "runtime/blas_threads.hpp"

#include <dlfcn.h>

#include <array>

namespace tegula::detail {
namespace {

struct Knob {
  int (*get)();
  void (*set)(long);  // BLIS takes a 64-bit count; the others read the low half of the same register.
};

Knob find(const char* get, const char* set) {
  return {reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, get)),
          reinterpret_cast<void (*)(long)>(dlsym(RTLD_DEFAULT, set))};
}

}  // namespace

SerialBlas::SerialBlas() {
  static const std::array knobs{find("openblas_get_num_threads", "openblas_set_num_threads"),
                                find("MKL_Get_Max_Threads", "MKL_Set_Num_Threads"),
                                find("bli_thread_get_num_threads", "bli_thread_set_num_threads")};
  for (const Knob& knob : knobs) {
    const int threads = knob.get == nullptr || knob.set == nullptr ? 1 : knob.get();
    if (threads <= 1) continue;
    knob.set(1);
    undo_.emplace_back([set = knob.set, threads] { set(threads); });
  }
}

SerialBlas::~SerialBlas() {
  for (const auto& undo : undo_) undo();
}

}  // namespace tegula::detail
