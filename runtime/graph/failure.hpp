// An exception as a value, so that it can leave a worker thread and cross ranks.
#pragma once

#include <optional>
#include <string>

namespace tegula::detail {

class Communicator;

struct Failure {
  /// An `echo` is only the news that another rank has failed.
  enum class Kind : char { other, argument, file, resource, numerical, cancelled, echo };

  Kind kind = Kind::other;
  std::string message;

  /// Describes the exception being handled.
  static Failure current();

  [[noreturn]] void raise() const;
};

/// The objects of `Error` that this thread has made, less those that it has destroyed. A destructor has no other way to
/// learn whether the exception that it runs for is one.
int live_errors();

/// Collective. If any rank has a failure, all of them throw that of the lowest such rank, echoes last.
void reduce_error(const Communicator& ranks, const std::optional<Failure>& mine);

/// Collective. Runs a local step, and throws on all ranks what it throws on any.
template <class Step>
void collective_try(const Communicator& ranks, const Step& step) {
  std::optional<Failure> failure;
  try {
    step();
  } catch (...) {
    failure = Failure::current();
  }
  reduce_error(ranks, failure);
}

}  // namespace tegula::detail
