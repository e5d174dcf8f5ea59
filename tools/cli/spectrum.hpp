// The output and the check of a list of real values, each with its vector. All of these are collective.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include <tegula/io.hpp>

#include "tools/cli/arguments.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"

namespace tegula::cli {

/// Writes the values if their file is named, and prints them if nothing else is asked for.
template <std::floating_point R>
void put_values(const Launch& launch, const Context& context, const Arguments& args, const std::vector<R>& values,
                bool writes_vectors) {
  if (!args.values && (writes_vectors || args.json)) return;
  const Matrix<R> column = scatter(context, values.data(), std::ssize(values), 1, std::ssize(values));
  if (args.values) {
    write(column, *args.values, {.vector = true});
  } else {
    print_matrix(launch, column);
  }
}

/// It holds nothing if none is named.
template <Scalar T>
Matrix<T> read_start(const Launch& launch, const Context& context, const Arguments& args) {
  if (args.start.empty()) return {};
  inspect_matrix(launch, context, args.start);
  return read<T>(context, args.start);
}

/// The relative residual, in the one-norm, that rounding or the caller's tolerance explains.
template <Scalar T>
double allowance(Index size, const Arguments& args) {
  return std::max(rounding<T>(size), args.tolerance.value_or(0) * std::sqrt(static_cast<double>(size)));
}

/// Divides the values by 2^exponent.
template <std::floating_point R>
std::vector<R> scaled(std::vector<R> values, int exponent) {
  for (R& value : values) value = std::ldexp(value, -exponent);
  return values;
}

/// |op(A) X - Y diag(values)|.
template <Scalar T>
double mismatch(Op op, const Matrix<T>& a, const Matrix<T>& x, Matrix<T> y, const std::vector<Real<T>>& values) {
  scale_columns(y, values);
  multiply(T{1}, a, x, T{-1}, y.view(), {.op_a = op});
  return one_norm(y);
}

}  // namespace tegula::cli
