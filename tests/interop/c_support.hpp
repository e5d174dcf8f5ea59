// What the tests of the C interface share.
#pragma once

#include <tegula/tegula_mpi.h>

#include <array>
#include <numbers>

#include "tests/interop/local_array.hpp"

namespace tegula::test {

template <Scalar T>
constexpr auto c_type = static_cast<tegula_type>(TEGULA_F32 + static_cast<int>(type_of<T>));

/// On a 2 x 2 grid whose ranks go down its columns.
template <Scalar T>
struct CyclicArray : LocalArray<T> {
  explicit CyclicArray(const Dense& a, int flags = 0)
      : LocalArray<T>(a, {{2, 2}, world_rank() % 2, world_rank() / 2}),
        array(tegula_block_cyclic(c_type<T>, this->entries.data(), a.rows, a.cols, this->ld(), 3, 3, 2, 2)) {
    array.flags = flags | TEGULA_COLUMN_MAJOR_GRID;
    array.source_row = array.source_col = 1;
  }

  tegula_array array;
};

template <Scalar T>
struct Column {
  explicit Column(Index size) : entries(size), array(tegula_local(c_type<T>, entries.data(), size, 1, size)) {}

  [[nodiscard]] Values values() const { return {entries.begin(), entries.end()}; }

  std::vector<T> entries;
  tegula_array array;
};

/// Frees its factorization.
struct KeptFactorization {
  KeptFactorization() = default;
  KeptFactorization(const KeptFactorization&) = delete;
  KeptFactorization& operator=(const KeptFactorization&) = delete;
  ~KeptFactorization() { tegula_free_factorization(handle); }

  [[nodiscard]] Wide determinant() const {
    double log_modulus = NAN;
    tegula_scalar sign{};
    EXPECT_EQ(tegula_log_determinant(handle, &log_modulus, &sign), TEGULA_OK);
    return Wide(sign.re, sign.im) * std::exp(log_modulus);
  }

  tegula_factorization* handle = nullptr;
};

inline constexpr std::array<std::pair<int, Op>, 3> c_ops{
    {{TEGULA_OP_NONE, Op::none}, {TEGULA_OP_TRANSPOSE, Op::transpose}, {TEGULA_OP_ADJOINT, Op::adjoint}}};

inline tegula_options by_method(int method) {
  tegula_options options = tegula_default_options();
  options.method = method;
  return options;
}

/// Only the second rank gets the fault.
template <class T>
T on_one_rank(T fault, std::type_identity_t<T> otherwise) {
  return world_rank() == 1 ? fault : otherwise;
}

inline void expect_failure(tegula_status status, tegula_status expected, const char* words) {
  EXPECT_EQ(status, expected) << words;
  EXPECT_THAT(tegula_message(), testing::HasSubstr(words));
}

inline void expect_invalid(tegula_status status, const char* words) {
  expect_failure(status, TEGULA_INVALID_ARGUMENT, words);
}

/// The least eigenvalue of L(n) over the largest.
inline double second_difference_rcond(int n) { return std::pow(std::tan(std::numbers::pi / (2 * (n + 1))), 2); }

class CInterface : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(tegula_create_on_comm(&context, MPI_COMM_WORLD, 1, 0), TEGULA_OK); }
  void TearDown() override { tegula_destroy(context); }

  tegula_context* context = nullptr;
};

}  // namespace tegula::test
