// What a command reports beside its results.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tegula/batch.hpp>
#include <tegula/ldl.hpp>

#include "tools/cli/launch.hpp"

namespace tegula::cli {

/// An error in units of what rounding explains.
struct Residual {
  std::string_view name;
  double ratio = 0;
};

struct Summary {
  std::string_view routine;
  Type type = Type::f64;
  Index rows = 0;
  Index cols = 0;
  Report report;
  std::optional<Index> count{};  ///< Of the values.
  std::optional<Index> first{};  ///< The place of the first among all of them.
  std::optional<Index> pairs{};  ///< That a tolerance for B has left.
  std::optional<Inertia> inertia{};
  std::optional<Index> rank{};
  std::optional<double> rcond{};
  std::optional<double> error_bound{};
  std::optional<double> backward_error{};
  std::optional<int> refinements{};
  std::string fallback{};
  std::vector<Residual> residuals{};  ///< Empty unless they were asked for.
  std::optional<BatchInfo> batch{};
};

/// Prints all of it as one JSON object, or else only the check, as comment lines that a reader of text skips.
void print_summary(const Launch& launch, const Summary& summary, bool json);

/// Throws a `NumericalError` that lists the matrices that failed, if there are any.
void expect_no_failures(const BatchInfo& batch);

/// As `--grid` takes it.
std::string grid_name(Grid grid);

}  // namespace tegula::cli
