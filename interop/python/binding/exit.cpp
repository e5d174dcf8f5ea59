// Calls of daemon threads, as the interpreter exits.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "interop/python/binding/binding.hpp"

namespace tegula::python {
namespace {

// Both change only under the GIL.
std::atomic<int> running_calls = 0;
std::atomic<std::thread::id> exiting_thread;

[[noreturn]] void leave_for_good() {
  PyEval_SaveThread();
  for (;;) pause();
}

/// A call over ranks may wait for others that are gone, so there is a limit.
void stop_calls() {
  using namespace std::chrono_literals;
  exiting_thread = std::this_thread::get_id();
  const nb::gil_scoped_release released;
  for (auto waited = 0ms; running_calls > 0 && waited < 10s; waited += 1ms) std::this_thread::sleep_for(1ms);
}

}  // namespace

bool is_exiting() { return exiting_thread != std::thread::id() && exiting_thread != std::this_thread::get_id(); }

RunningCall::RunningCall() {
  if (is_exiting()) leave_for_good();
  ++running_calls;
  state_ = PyEval_SaveThread();  // NOLINT(*-prefer-member-initializer): after the rest.
}

RunningCall::~RunningCall() {
  PyEval_RestoreThread(state_);
  --running_calls;
  if (is_exiting()) leave_for_good();
}

void bind_exit() {
  pthread_atfork(nullptr, nullptr, [] { running_calls = 0; });
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_calls));
}

}  // namespace tegula::python
