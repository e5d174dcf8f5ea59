// Takes a batch through a job of `codelets/small/`.
#pragma once

#include <tegula/batched.hpp>

#include "algorithms/batched/chunks.hpp"
#include "codelets/small/job.hpp"

namespace tegula::detail {

/// Where the matrices of a batch lie in their columns.
Placing placing_of(const Stack& stack);

template <Scalar T>
class BatchWork {
 public:
  BatchWork(Call& call, const Stack& a, TileSize tile, Grid grid);

  /// Adds a result, in the caller's batch if there is one, and returns where its matrices lie. The first is the `x` of
  /// the results, and the second their `y`.
  Placing output(std::string_view name, const Stack* given, Shape shape);

  /// Collective. With `crossed`, the job's x is the second result.
  BatchResults<T> run(const SmallJob& job, std::string method, const Stack* b = nullptr, bool crossed = false);

 private:
  struct Output {
    Stack stack{};
    Tiled<T> tiles{};
    bool is_copy = false;
  };

  [[nodiscard]] Tiled<T> input(const Stack* stack) const;

  Call* call_;
  Stack a_;
  Chunks chunks_;
  std::vector<Output> outputs_;
};

}  // namespace tegula::detail
