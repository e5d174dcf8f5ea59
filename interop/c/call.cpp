#include "interop/c/call.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <tuple>

namespace tegula::c {
namespace {

// A string would be destroyed before the static destructors, which may still make calls.
thread_local std::array<char, 2048> message;

/// One C call may make several C++ calls, each with a clock of its own, so reports are timed here.
struct RunningCall {
  std::chrono::steady_clock::time_point start{};
  double reported_at = 0;
  bool in_callback = false;
};

thread_local RunningCall running;

tegula_status status_of(const std::exception& error) {
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) return TEGULA_INVALID_ARGUMENT;
  if (dynamic_cast<const Singular*>(&error) != nullptr) return TEGULA_SINGULAR;
  if (dynamic_cast<const NotPositiveDefinite*>(&error) != nullptr) return TEGULA_NOT_POSITIVE_DEFINITE;
  if (dynamic_cast<const Cancelled*>(&error) != nullptr) return TEGULA_CANCELLED;
  return dynamic_cast<const NumericalError*>(&error) != nullptr ? TEGULA_NUMERICAL_ERROR : TEGULA_RESOURCE_ERROR;
}

}  // namespace

void Observer::report(const Progress& progress) const {
  if (callback == nullptr) return;
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - running.start).count();
  if (seconds - running.reported_at < interval) return;
  running.reported_at = seconds;

  const std::string routine(progress.routine);
  const std::string stage(progress.stage);
  const tegula_progress state{routine.c_str(), stage.c_str(), seconds, progress.fraction.value_or(-1)};
  running.in_callback = true;
  const std::unique_ptr<bool, void (*)(bool*)> lower(&running.in_callback, [](bool* flag) { *flag = false; });
  callback(&state, user);
}

tegula_status succeeded() {
  message[0] = '\0';
  return TEGULA_OK;
}

tegula_status failed(const std::exception& error) {
  std::ignore = std::snprintf(message.data(), message.size(), "%s", error.what());
  return status_of(error);
}

const Context& begin_call(const tegula_context* handle) {
  if (running.in_callback) throw InvalidArgument("Tegula cannot be called from a progress callback");
  if (handle == nullptr) throw InvalidArgument("the context is null");
  running = {.start = std::chrono::steady_clock::now()};
  return handle->context;
}

}  // namespace tegula::c

const char* tegula_message() { return tegula::c::message.data(); }
