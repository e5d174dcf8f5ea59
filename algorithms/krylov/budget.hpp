// What Krylov's method costs beside the direct one, in multiply-adds at the rate of large products.
#pragma once

#include <vector>

#include "runtime/graph/schedule.hpp"

namespace tegula::detail {

struct KrylovCosts {
  double entries;  ///< That a step multiplies by each column.
  double rows;     ///< Of the bases.
  double direct;
};

class KrylovBudget {
 public:
  /// The method was `asked` for if the caller has named it. It then goes on until the basis has `most` columns.
  KrylovBudget(const Schedule& schedule, KrylovCosts costs, Index unit, Index wanted, Index width, Index most,
               bool asked);

  [[nodiscard]] bool is_worth_trying() const;

  /// Accounts for a product of a block and its orthogonalization against so many columns, if the budget has room.
  bool spend(Index width, Index size);

  /// Takes the factor by which the residuals are still too large after a step. Returns the steps to take before they
  /// are looked at again, or zero if the direct method would be done sooner.
  Index steps_to_take(Index width, Index size, double excess);

  [[nodiscard]] int products() const { return products_; }

 private:
  [[nodiscard]] double cost(Index width, Index size, double steps) const;

  struct Look {
    int products;
    double digits;  ///< That were still to be gained.
  };

  KrylovCosts costs_;
  double latency_;
  Index unit_;
  Index most_;
  bool allowed_;
  bool asked_;
  double trial_;
  double spent_ = 0;
  int products_ = 0;
  std::vector<Look> looks_;
};

}  // namespace tegula::detail
