#include "codelets/cuda/entrywise.hpp"

#include <fmt/format.h>

#include "runtime/scalars.hpp"
#include "tests/codelets/cuda/device.hpp"

namespace tegula::cuda_test {
namespace {

namespace cuda = detail::cuda;
using detail::Axis;
using detail::NormKind;
using detail::Part;
using detail::Shape;
using Kind = Part::Kind;

constexpr std::array measures{NormKind::largest_part, NormKind::largest, NormKind::sum, NormKind::euclidean};
constexpr std::array parts{Part{Kind::all, 0},
                           Part{Kind::upper, 0},
                           Part{Kind::lower, 2},
                           Part{Kind::upper, -3},
                           Part{Kind::strictly_upper, 1},
                           Part{Kind::strictly_lower, 0},
                           Part{Kind::strictly_lower, -4},
                           Part{Kind::diagonal_only, 1}};
constexpr std::array shapes{Shape{0, 3}, Shape{3, 0}, Shape{1, 1}, Shape{5, 7}, Shape{70, 33}, Shape{300, 2}};

bool holds(Part part, Index i, Index j) {
  const Index above = j - i - part.diagonal;
  switch (part.kind) {
    case Kind::all: return true;
    case Kind::upper: return above >= 0;
    case Kind::lower: return above <= 0;
    case Kind::strictly_upper: return above > 0;
    case Kind::strictly_lower: return above < 0;
    case Kind::diagonal_only: return above == 0;
  }
  return false;
}

template <Scalar T>
Dense<T> with_nan_outside(Part part, const Dense<T>& a) {
  return tabulate<T>(a.rows, a.cols, [&](Index i, Index j) { return holds(part, i, j) ? a(i, j) : not_a_number<T>; });
}

template <Scalar T>
double size_of(NormKind measure, const Dense<T>& line) {
  if (measure == NormKind::euclidean) return static_cast<double>(frobenius(line));
  long double size = 0;
  for (const std::complex<long double> x : line.entries) {
    if (measure == NormKind::sum) size += std::abs(x);
    if (measure == NormKind::largest) size = std::max(size, std::abs(x));
    if (measure == NormKind::largest_part) size = std::max({size, std::abs(x.real()), std::abs(x.imag())});
  }
  return static_cast<double>(size);
}

template <class T>
class CudaEntrywise : public DeviceTest {
 protected:
  void check_copy(Shape shape, detail::Transform transform) {
    const Dense<T> a = random_dense<T>(shape.rows, shape.cols);
    const Part part = transform.part;
    const auto from = upload(under(transform.transpose ? Op::transpose : Op::none, with_nan_outside(part, a)));
    const auto to = unwritten<T>(a.rows, a.cols);
    cuda::copy(gpu(), transform, from.block(), to.block());
    EXPECT_EQ(to.fetch(), tabulate<T>(a.rows, a.cols, [&](Index i, Index j) {
                if (holds(part, i, j)) return transform.conjugate ? conjugate(a(i, j)) : a(i, j);
                return j - i == part.diagonal ? T{1} : T{0};
              }));
  }

  Dense<double> measured(NormKind measure, Axis axis, Part part, const OnDevice<T>& a) {
    const auto sizes = unwritten<double>(axis == Axis::rows ? a.block().rows : a.block().cols, 1);
    cuda::measure<T>(gpu(), measure, axis, part, a.block(), sizes.block());
    return sizes.fetch();
  }

  void check_measures(const Dense<T>& a, Axis axis, Part part = {}) {
    SCOPED_TRACE(fmt::format("{} x {}", a.rows, a.cols));
    const auto stored = upload(with_nan_outside(part, a));
    const Dense<T> kept =
        tabulate<T>(a.rows, a.cols, [&](Index i, Index j) { return holds(part, i, j) ? a(i, j) : T{0}; });
    const Dense<T> as_columns = under(axis == Axis::rows ? Op::transpose : Op::none, kept);
    for (const NormKind measure : measures) {
      const auto expected = tabulate<double>(as_columns.cols, 1, [&](Index line, Index) {
        return size_of(measure, slice(as_columns, 0, line, as_columns.rows, 1));
      });
      EXPECT_LT(error_ratio(measured(measure, axis, part, stored), expected, as_columns.rows), sound);
    }
  }
};
TYPED_TEST_SUITE(CudaEntrywise, Scalars);

TYPED_TEST(CudaEntrywise, CopyTransformsItsPartAndReadsNoOther) {
  for (const Shape shape : shapes) {
    for (const Part part : parts) {
      for (const bool transpose : {false, true}) {
        this->check_copy(shape, {transpose, false, part});
        this->check_copy(shape, {transpose, true, part});
      }
    }
  }
}

TYPED_TEST(CudaEntrywise, FillSetsAnyDiagonalApart) {
  using T = TypeParam;
  const Dense<T> values = random_dense<T>(2, 1);
  for (const Shape shape : shapes) {
    for (const Index diagonal : {-2, 0, 3}) {
      const auto a = this->template unwritten<T>(shape.rows, shape.cols);
      cuda::fill(this->gpu(), values(0, 0), values(1, 0), diagonal, a.block());
      EXPECT_EQ(a.fetch(), tabulate<T>(shape.rows, shape.cols,
                                       [&](Index i, Index j) { return values(j - i == diagonal ? 1 : 0, 0); }));
    }
  }
}

TYPED_TEST(CudaEntrywise, ScaleAddsItsExponentsBeforeItRounds) {
  using T = TypeParam;
  constexpr int range = std::numeric_limits<Real<T>>::max_exponent;
  const std::vector<int> rows{0, 3, -range - 10, -range / 2};
  const std::vector<int> cols{-7, 0, range - 4};
  const Dense<T> a = random_dense<T>(4, 3);
  for (const std::span<const int> of_rows : {std::span(rows), std::span<const int>()}) {
    for (const std::span<const int> of_cols : {std::span(cols), std::span<const int>()}) {
      const auto scaled = this->upload(a);
      cuda::scale(this->gpu(), of_rows, of_cols, scaled.block());
      EXPECT_EQ(scaled.fetch(), tabulate<T>(4, 3, [&](Index i, Index j) {
                  return times_power_of_two(a(i, j),
                                            (of_rows.empty() ? 0 : of_rows[i]) + (of_cols.empty() ? 0 : of_cols[j]));
                }));
    }
  }
}

TYPED_TEST(CudaEntrywise, ScaleLeavesAloneWhatIsOutsideItsPart) {
  using T = TypeParam;
  const Dense<T> a = random_dense<T>(5, 7);
  const std::vector<int> rows(5, 3);
  for (const Part part : parts) {
    const auto scaled = this->upload(a);
    cuda::scale(this->gpu(), rows, {}, scaled.block(), part);
    EXPECT_EQ(scaled.fetch(),
              tabulate<T>(5, 7, [&](Index i, Index j) { return holds(part, i, j) ? T{8} * a(i, j) : a(i, j); }));
  }
}

TYPED_TEST(CudaEntrywise, DividesByWhatHasNoReciprocal) {
  using T = TypeParam;
  const std::vector<Real<T>> divisors{4, std::numeric_limits<Real<T>>::min() / 8, -1};
  const auto whole = [](Index i, Index j) { return with_imaginary_part<T>(static_cast<Real<T>>(i - j), 3); };
  const auto a = this->upload(tabulate<T>(70, 3, [&](Index i, Index j) { return whole(i, j) * divisors[j]; }));
  cuda::divide_columns<T>(this->gpu(), divisors, a.block());
  EXPECT_EQ(a.fetch(), tabulate<T>(70, 3, whole));
}

TYPED_TEST(CudaEntrywise, ConvertRoundsToSinglePrecisionAndComesBackExactly) {
  using T = TypeParam;
  using Low = detail::Single<T>;
  for (const auto [m, n] : shapes) {
    const Dense<T> a = random_dense<T>(m, n);
    const auto low = this->template unwritten<Low>(m, n);
    const auto high = this->template unwritten<T>(m, n);
    cuda::convert<T, Low>(this->gpu(), this->upload(a).block(), low.block());
    cuda::convert<Low, T>(this->gpu(), low.block(), high.block());
    const auto rounded = tabulate<Low>(m, n, [&](Index i, Index j) { return static_cast<Low>(a(i, j)); });
    EXPECT_EQ(low.fetch(), rounded);
    EXPECT_EQ(high.fetch(), tabulate<T>(m, n, [&](Index i, Index j) { return T{rounded(i, j)}; }));
  }
}

TYPED_TEST(CudaEntrywise, ConvertGivesARealBlockZeroImaginaryParts) {
  using T = TypeParam;
  if constexpr (is_complex<T>) {
    const auto a = random_dense<Real<T>>(5, 7);
    const auto widened = this->upload(random_dense<T>(5, 7, 2));
    cuda::convert<Real<T>, T>(this->gpu(), this->upload(a).block(), widened.block());
    EXPECT_EQ(widened.fetch(), tabulate<T>(5, 7, [&](Index i, Index j) { return T{a(i, j)}; }));
  }
}

TYPED_TEST(CudaEntrywise, FlushZeroesOnlyEntriesWithBothPartsInTheNoise) {
  using T = TypeParam;
  Dense<T> a(4, 1, not_a_number<T>);
  a(0, 0) = with_imaginary_part<T>(-0.5, 0.5);
  a(1, 0) = with_imaginary_part<T>(-0.75, 0.25);
  a(2, 0) = with_imaginary_part<T>(0.25, -0.75);
  const auto flushed = this->upload(a);
  cuda::flush(this->gpu(), 0.5, flushed.block());
  const Dense<T> result = flushed.fetch();
  EXPECT_EQ(result(0, 0), T{0});
  EXPECT_EQ(result(1, 0), a(1, 0));
  EXPECT_EQ(result(2, 0), is_complex<T> ? a(2, 0) : T{0});
  EXPECT_TRUE(std::isnan(std::real(result(3, 0))));
}

TYPED_TEST(CudaEntrywise, MeasureReadsOnlyItsPart) {
  for (const Shape shape : shapes) {
    for (const Part part : parts) {
      this->check_measures(random_dense<TypeParam>(shape.rows, shape.cols), Axis::columns, part);
      this->check_measures(random_dense<TypeParam>(shape.rows, shape.cols), Axis::rows, part);
    }
  }
}

TYPED_TEST(CudaEntrywise, MeasureCombinesTheSegmentsOfLongLines) {
  this->check_measures(random_dense<TypeParam>(20011, 3), Axis::columns, {Kind::lower, -5000});
  this->check_measures(random_dense<TypeParam>(3, 5003), Axis::rows, {Kind::upper, 700});
}

TYPED_TEST(CudaEntrywise, EuclideanNormNeitherOverflowsNorUnderflows) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  std::vector exponents{Limits::max_exponent - 3, 0, Limits::min_exponent - Limits::digits};
  if (std::same_as<Real<T>, double>) exponents.insert(exponents.end(), {-482, 478});  // Where the scales change.
  for (const int exponent : exponents) {
    Dense<T> a(5000, 1);
    a(17, 0) = times_power_of_two(T{3}, exponent);
    a(4321, 0) = times_power_of_two(T{4}, exponent);
    EXPECT_DOUBLE_EQ(this->measured(NormKind::euclidean, Axis::columns, {}, this->upload(a))(0, 0),
                     std::scalbn(5.0, exponent));
  }
}

TYPED_TEST(CudaEntrywise, MeasurePropagatesNanAndInfinity) {
  using T = TypeParam;
  constexpr auto infinity = std::numeric_limits<Real<T>>::infinity();
  Dense<T> a = random_dense<T>(4500, 4);
  a(0, 0) = a(4499, 1) = not_a_number<T>;
  a(7, 1) = a(2000, 2) = -infinity;
  for (const Axis axis : {Axis::columns, Axis::rows}) {
    const auto stored = this->upload(under(axis == Axis::rows ? Op::transpose : Op::none, a));
    for (const NormKind measure : measures) {
      const Dense<double> sizes = this->measured(measure, axis, {}, stored);
      EXPECT_TRUE(std::isnan(sizes(0, 0)));
      EXPECT_TRUE(std::isnan(sizes(1, 0)));
      EXPECT_EQ(sizes(2, 0), infinity);
      EXPECT_TRUE(std::isfinite(sizes(3, 0)));
    }
  }
}

}  // namespace
}  // namespace tegula::cuda_test
