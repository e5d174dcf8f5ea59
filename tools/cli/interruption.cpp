#include "tools/cli/interruption.hpp"

#include <unistd.h>

#include <atomic>
#include <tuple>

namespace tegula::cli {
namespace {

constexpr std::array interrupting{SIGINT, SIGTERM};
constexpr unsigned grace_seconds = 10;

std::atomic<const Context*> interrupted = nullptr;
std::atomic<int> received = 0;

void on_signal(int signal) {
  received = signal;
  if (const Context* context = interrupted) context->cancel();
  std::ignore = std::signal(SIGALRM, [](int) { Interruption::pass_on(); });
  ::alarm(grace_seconds);
}

}  // namespace

Interruption::Interruption(const Context& context) {
  interrupted = &context;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (std::size_t k = 0; k < interrupting.size(); ++k) {
    ::sigaction(interrupting.at(k), nullptr, &before_.at(k));
    if (before_.at(k).sa_handler != SIG_IGN) ::sigaction(interrupting.at(k), &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (std::size_t k = 0; k < interrupting.size(); ++k) ::sigaction(interrupting.at(k), &before_.at(k), nullptr);
  interrupted = nullptr;
}

int Interruption::status() { return 128 + (received == 0 ? SIGINT : received.load()); }

void Interruption::pass_on() {
  if (received != 0) std::ignore = std::raise(received);
}

}  // namespace tegula::cli
