// Ctrl-C, and a batch system's request to stop.
#pragma once

#include <array>
#include <csignal>

#include <tegula/context.hpp>

namespace tegula::cli {

/// While it lives, SIGINT and SIGTERM cancel the context's calls. A second one, or a few seconds, end the process.
class Interruption {
 public:
  explicit Interruption(const Context& context);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// As a shell reports it.
  static int status();
  /// Ends the process by the signal, if it got one, so that a shell's loop ends too.
  static void pass_on();

 private:
  std::array<struct sigaction, 2> before_{};
};

}  // namespace tegula::cli
