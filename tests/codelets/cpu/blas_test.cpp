#include "codelets/cpu/blas.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <complex>

#include <gtest/gtest.h>

namespace tegula::test {
namespace {

using namespace detail;

/// A matrix of ones that ends where a page that cannot be read begins.
template <class T>
class Fenced {
 public:
  Fenced(Index rows, Index cols) {
    std::byte* const fence = static_cast<std::byte*>(pages_) + page_;
    mprotect(fence, page_, PROT_NONE);
    block = {reinterpret_cast<T*>(fence) - (rows * cols), rows, cols, rows};
    std::fill_n(block.data, rows * cols, T{1});
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(pages_, 2 * page_); }

  Block<T> block;

 private:
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* pages_ = mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

template <class T>
void expect_product_within_bounds(Op op, Index rows, Index cols, Index depth) {
  const Fenced<T> a(op == Op::none ? rows : depth, op == Op::none ? depth : rows);
  const Fenced<T> b(depth, cols);
  const Fenced<T> c(rows, cols);
  for (Index j = 0; j < cols; ++j) b.block(depth - 1, j) += static_cast<T>(static_cast<float>(j));
  cpu::gemm<T>(op, Op::none, T{1}, a.block, b.block, T{1}, c.block);
  for (Index j = 0; j < cols; ++j) EXPECT_EQ(c.block(rows - 1, j), static_cast<T>(static_cast<float>(depth + j + 1)));
}

TEST(Blas, ReadsNothingPastItsOperands) {
  for (const Op op : {Op::none, Op::adjoint}) {
    for (Index rows = 1; rows <= 12; ++rows) {
      for (const Index cols : {1, 2, 3}) {
        for (const Index depth : {1, 4, 11}) {
          expect_product_within_bounds<float>(op, rows, cols, depth);
          expect_product_within_bounds<double>(op, rows, cols, depth);
          expect_product_within_bounds<std::complex<float>>(op, rows, cols, depth);
          expect_product_within_bounds<std::complex<double>>(op, rows, cols, depth);
        }
      }
    }
  }
}

}  // namespace
}  // namespace tegula::test
