// What trials are built on.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "job.hpp"
#include "operand.hpp"

namespace bench {

/// Has the sizes of its problem under the names that LAPACK gives them.
class ProblemTrial : public Trial {
 public:
  explicit ProblemTrial(const Problem& source) : problem(source) {}

 protected:
  const Problem& problem;
  Type type = problem.type;
  Index m = problem.shape.rows;
  Index n = problem.shape.cols;
  Index k = std::min(m, n);
};

/// Overwrites the problem's matrix.
class OperandTrial : public ProblemTrial {
 public:
  OperandTrial(const Problem& source, std::optional<tg::Distribution> distribution)
      : ProblemTrial(source), a(source, std::move(distribution)) {}

  void load() override { a.load(); }

 protected:
  Operand a;
};

class LapackTrial : public OperandTrial {
 public:
  LapackTrial(const Problem& source, Tuning values, Library library)
      : OperandTrial(source, std::nullopt), tuning(std::move(values)), lapack(std::move(library)) {}

 protected:
  Tuning tuning;
  Library lapack;
};

/// Adds a contender for each LAPACK that competes.
template <std::derived_from<LapackTrial> Peer>
void add_lapacks(std::vector<Contender>& all, const Problem& problem, const char* routine) {
  for (const Library& lapack : problem.platform.lapacks)
    all.push_back({lapack.name(), routine, maker<Peer>(problem, lapack)});
}

/// Fortran's indices, counted from zero.
template <std::integral I>
std::vector<Index> from_zero(const std::vector<I>& indices) {
  std::vector<Index> lowered(indices.size());
  std::ranges::transform(indices, lowered.begin(), [](Index index) { return index - 1; });
  return lowered;
}

}  // namespace bench
