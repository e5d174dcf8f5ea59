// What the contenders for a batch share.
#pragma once

#include "resident.hpp"
#include "trials.hpp"

namespace bench {

/// Where a routine leaves the vectors.
enum class Factors { in_place, x, u_and_vh, u_and_v };

/// All matrices are column-major, and lie one after another.
class BatchTrial : public ProblemTrial {
 public:
  BatchTrial(const Problem& source, Factors left_in) : ProblemTrial(source), factors(left_in) {}

  void load() override;
  /// The worst of a thousand matrices, spread over the batch.
  double error() override;

 protected:
  [[nodiscard]] virtual Vector values_of(Index matrix, const Buffer& all) const { return all.values(k, matrix * k); }

  Factors factors;
  Index count = problem.count;
  Resident a{problem, {type, count* m* n}};
  Resident values{problem, {real_type(type), count* k}};
  Resident u{problem, {type, factors == Factors::in_place ? 0 : count* m* k}};
  Resident v{problem, {type, factors < Factors::u_and_vh ? 0 : count* k* n}};
};

inline bool is_eigenproblem(const Problem& problem) {
  return problem.platform.options.job->structure == Structure::hermitian;
}

void add_lapack_loops(std::vector<Contender>& all, const Problem& problem);
void add_cusolver_batch(std::vector<Contender>& all, const Problem& problem);

}  // namespace bench
