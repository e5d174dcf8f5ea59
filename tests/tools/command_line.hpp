// Runs the tegula program as a user would: from a shell, in a folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace tegula::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class CommandLine : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void put(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string get(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const;

  /// Runs a shell command, in which `tegula` is the program under test, and $EXAMPLES and $DATA are folders of files.
  [[nodiscard]] Outcome run(const std::string& command) const;
  /// The stdout of a command that must succeed.
  [[nodiscard]] std::string output_of(const std::string& command) const;
  /// The same with --json. Anything but one JSON value fails the test.
  [[nodiscard]] nlohmann::json json_of(const std::string& command) const;

  /// Expects the status, a message on stderr that holds `words`, and nothing on stdout.
  void expect_failure(const std::string& command, int status, const std::string& words) const;
  /// Expects `program` to reach the solution of illc1033 that LAPACK does. Returns the JSON summary.
  [[nodiscard]] nlohmann::json solve_illc1033(const std::string& program) const;

 private:
  std::filesystem::path folder_;
};

/// Whether the folder of real matrices is at hand.
bool has_real_files();

/// The real numbers in a text, in order, outside comment lines. A complex number gives two.
std::vector<double> numbers(const std::string& text);

/// Their absolute values, for results whose signs are free.
std::vector<double> moduli(const std::string& text);

/// The m x n matrix of entries min(i, j), counted from one, as text.
std::string min_matrix(int rows, int cols);

/// A small Matrix Market file whose SVD takes many seconds.
inline std::string slow_matrix() { return "%%MatrixMarket matrix coordinate real general\n6000 6000 1\n1 1 1.0\n"; }

/// A NumPy file. `descr` and `shape` are as in its header.
template <class T>
std::string npy(const std::string& descr, const std::string& shape, const std::vector<T>& values) {
  std::string header = "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

inline auto are_near(const std::vector<double>& expected, double tolerance = 1e-13) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

/// Expects `count` residual ratios in a JSON summary, each under 30.
void expect_accurate(const nlohmann::json& summary, std::size_t count);

}  // namespace tegula::test
