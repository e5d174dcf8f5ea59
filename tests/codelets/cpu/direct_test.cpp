#include "codelets/cpu/direct.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "codelets/cpu/blas.hpp"
#include "tests/codelets/cpu/targets.hpp"

namespace tegula::test {
namespace {

using namespace detail;

TEGULA_TYPED_SUITE(DirectKernel);

constexpr std::array all_ops{Op::none, Op::transpose, Op::adjoint};
constexpr double unread = std::numeric_limits<double>::quiet_NaN();

/// A matrix in an array whose columns have some entries to spare, which must keep their value.
template <Scalar T>
class Padded {
 public:
  explicit Padded(const Dense& a, Index spare = 3)
      : rows_(a.rows),
        cols_(a.cols),
        ld_(a.rows + spare),
        array_(array_of<T>({ld_, cols_, [&](Index i, Index j) { return i < a.rows ? a(i, j) : 7; }})) {}

  Block<T> block() { return {array_.data(), rows_, cols_, ld_}; }

  [[nodiscard]] Dense dense() const {
    const Dense all = dense_of(array_, ld_, cols_);
    EXPECT_EQ(all.block(rows_, 0, ld_ - rows_, cols_), Dense(ld_ - rows_, cols_, [](Index, Index) { return 7; }));
    return all.block(0, 0, rows_, cols_);
  }

 private:
  Index rows_;
  Index cols_;
  Index ld_;
  std::vector<T> array_;
};

template <Scalar T>
void with_each_kernel(const std::function<void(const cpu::DirectKernels<T>&)>& check) {
  on_every_target([&] {
    if (const auto* const kernels = cpu::direct<T>()) check(*kernels);
  });
}

TYPED_TEST(DirectKernel, MakesEitherThinProductOrBothExactly) {
  using T = TypeParam;
  for (const auto& [m, n, plain, adjoint] :
       {std::array<Index, 4>{1, 1, 1, 1}, {23, 19, 8, 8}, {9, 30, 19, 0}, {30, 9, 0, 19}}) {
    const Dense a = integers(type_of<T>, m, n);
    const Dense x = integers(type_of<T>, n, plain, 2);
    const Dense u = integers(type_of<T>, m, adjoint, 3);
    with_each_kernel<T>([&](const auto& kernels) {
      Padded<T> y(eye(a.rows, x.cols));
      Padded<T> z(eye(a.cols, u.cols));
      kernels.thin_products(Padded<T>(a).block(), Padded<T>(x).block(), y.block(), Padded<T>(u).block(), z.block());
      EXPECT_EQ(y.dense() - eye(a.rows, x.cols), a * x);
      EXPECT_EQ(z.dense() - eye(a.cols, u.cols), op(Op::adjoint, a) * u);
    });
  }
}

// Sums of small whole numbers are exact in any order.
TYPED_TEST(DirectKernel, MultipliesExactlyInEveryOrientation) {
  using T = TypeParam;
  const Wide alpha = is_complex<T> ? Wide{2, -1} : 2;
  for (const auto& [m, n, k, spare] :
       {std::array<Index, 4>{1, 1, 1, 3}, {5, 3, 0, 3}, {53, 19, 21, 3}, {27, 18, 270, 3}, {50, 17, 30, 900}}) {
    const Dense a = integers(type_of<T>, m, k);
    const Dense b = integers(type_of<T>, k, n, 2);
    const Dense c = integers(type_of<T>, m, n, 3);
    const Dense product = alpha * (a * b);
    for (std::size_t turn = 0; turn < 9; ++turn) {
      const Op op_a = all_ops[turn % 3];
      const Op op_b = all_ops[turn / 3];
      const double beta = std::array{0, 1, -3}[(turn + (turn / 3)) % 3];
      Padded<T> left(op(op_a, a), spare);
      Padded<T> right(op(op_b, b), spare);
      with_each_kernel<T>([&](const auto& kernels) {
        Padded<T> sum(beta == 0 ? Wide{unread} * c : c);
        kernels.multiply(narrow<T>(alpha), op_a, left.block(), cpu::Strided<T>::of(op_b, right.block()),
                         narrow<T>(beta), {}, sum.block());
        EXPECT_EQ(sum.dense(), product - (Wide{-beta} * c));
      });
    }
  }
}

TYPED_TEST(DirectKernel, LeavesAloneWhatIsOutsideThePart) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 61, 5);
  const Dense b = integers(type_of<T>, 5, 57, 2);
  const Dense c = integers(type_of<T>, 61, 57, 3);
  const Dense whole = c - (a * b);
  for (const Part part : {Part{Part::Kind::lower}, {Part::Kind::upper}, {Part::Kind::lower, -9}}) {
    const Dense expected(61, 57, [&](Index i, Index j) {
      return (part.kind == Part::Kind::lower ? j - i <= part.diagonal : j >= i) ? whole(i, j) : c(i, j);
    });
    with_each_kernel<T>([&](const auto& kernels) {
      Padded<T> sum(c);
      kernels.multiply(-1, Op::none, Padded<T>(a).block(), cpu::Strided<T>::of(Op::none, Padded<T>(b).block()), 1, part,
                       sum.block());
      EXPECT_EQ(sum.dense(), expected);
    });
  }
}

// With powers of two on the diagonal, the solve undoes the product exactly.
TYPED_TEST(DirectKernel, MultipliesByATriangleAndSolvesWithIt) {
  using T = TypeParam;
  for (const auto& [order, count, spare] : {std::array<Index, 3>{1, 2, 3}, {19, 13, 3}, {3, 250, 3}, {27, 2, 1000}}) {
    Dense a = integers(type_of<T>, order, order);
    for (Index j = 0; j < order; ++j) a(j, j) = is_complex<T> && j % 2 == 0 ? Wide{0, 2} : -4;
    for (std::size_t turn = 0; turn < 24; ++turn) {
      const Side side = turn % 2 == 0 ? Side::left : Side::right;
      const Uplo uplo = turn % 4 < 2 ? Uplo::lower : Uplo::upper;
      const Diagonal diagonal = turn % 8 < 4 ? Diagonal::unit : Diagonal::stored;
      const Op how = all_ops[turn / 8];
      Dense used = triangle_of(a, uplo, 0);
      Dense stored = triangle_of(a, uplo, unread);
      for (Index j = 0; j < order && diagonal == Diagonal::unit; ++j) {
        used(j, j) = 1;
        stored(j, j) = unread;
      }
      const Dense x = op(side == Side::left ? Op::none : Op::transpose, integers(type_of<T>, order, count, 2));
      const Dense product = side == Side::left ? op(how, used) * x : x * op(how, used);
      Padded<T> triangle(stored, spare);
      with_each_kernel<T>([&](const auto&) {
        Padded<T> b(x, spare);
        cpu::trmm<T>(side, uplo, how, diagonal, triangle.block(), b.block(), 2);
        EXPECT_EQ(b.dense(), Wide{2} * product);
        cpu::trsm<T>(side, uplo, how, diagonal, triangle.block(), b.block());
        EXPECT_EQ(b.dense(), Wide{2} * x);
        cpu::trmm<T>(side, uplo, how, diagonal, triangle.block(), b.block());
        EXPECT_EQ(b.dense(), Wide{2} * product);
      });
    }
  }
}

TYPED_TEST(DirectKernel, PivotsOnTheFirstOfTheLargestEntries) {
  using T = TypeParam;
  with_each_kernel<T>([](const auto& kernels) {
    const auto pivot_of = [&](const Dense& x) {
      Padded<T> column(x);
      const T one = 1;
      return kernels.update_column(Padded<T>(Dense(x.rows, 1)).block(), &one, column.block().data);
    };
    for (const Index row : {0, 1, 7, 16, 35, 36}) {
      EXPECT_EQ(pivot_of({37, 1, [&](Index i, Index) { return i < row ? 1 : -2; }}), row);
      EXPECT_EQ(pivot_of({37, 1, [&](Index i, Index) { return i == row ? 1 : unread; }}), row);
    }
    EXPECT_EQ(pivot_of(Dense(37, 1)), 0);
    EXPECT_LT(pivot_of({3, 1, [](Index, Index) { return unread; }}), 3);
  });
}

TYPED_TEST(DirectKernel, TransposesBlocksOfAnyShape) {
  using T = TypeParam;
  with_each_kernel<T>([](const auto& kernels) {
    for (const auto& [m, n] : {Shape{1, 1}, {3, 35}, {16, 16}, {37, 5}}) {
      const Dense a = noise(type_of<T>, m, n);
      for (const Op how : {Op::transpose, Op::adjoint}) {
        Padded<T> b(Dense(n, m));
        kernels.transpose(how == Op::adjoint, Padded<T>(a).block(), b.block());
        EXPECT_EQ(b.dense(), op(how, a));
      }
    }
  });
}

TYPED_TEST(DirectKernel, TouchesNothingPastTheEndOfAColumn) {
  using T = TypeParam;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const pages = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  T* const end = static_cast<T*>(pages) + (page / sizeof(T));
  ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
  with_each_kernel<T>([&](const auto& kernels) {
    for (Index rows = 1; rows <= 17; ++rows) {
      std::fill(end - rows, end, T{2});
      kernels.scale_column(3, {end - rows, rows, 1, rows});
      EXPECT_EQ(std::count(end - rows, end, T{6}), rows);
    }
  });
  munmap(pages, 2 * page);
}

}  // namespace
}  // namespace tegula::test
