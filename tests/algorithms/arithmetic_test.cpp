// The entries are small whole numbers, so every result is exact.
#include "tests/support/layouts.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

TEGULA_TYPED_SUITE(ArithmeticTest);

TYPED_TEST(ArithmeticTest, AddsAndScalesInEachLayout) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 17, 11);
  const Dense b = integers(type_of<T>, 17, 11, 2);
  const Dense d = integers(type_of<T>, 17, 2, 3);
  const auto by_rows = array_of<T>(op(Op::transpose, a));
  const std::vector<Real<T>> twos(11, 2);
  in_each_layout<T>(b, [&](const View<T>& v) {
    add(narrow<T>(d(0, 1)), matrix_of<T>(a), narrow<T>(d(1, 1)), v);
    add(1, view(ctx(), by_rows.data(), 17, 11, 11, {.layout = Layout::row_major}), 1, v);
    add(1, v, 1, v);
    scale(narrow<T>(d(2, 1)), v);
    scale_rows(v, array_of<T>(d.block(0, 0, 17, 1)));
    scale_columns(v, twos);
    add_to_diagonal(v, 3);
    add_to_diagonal(v, array_of<T>(d.block(0, 1, 11, 1)));
    EXPECT_EQ(dense_of(v), Dense(17, 11, [&](Index i, Index j) {
                const Wide sum = ((d(0, 1) + 1.0) * a(i, j)) + (d(1, 1) * b(i, j));
                return (4.0 * d(2, 1) * d(i, 0) * sum) + (i == j ? 3.0 + d(i, 1) : 0);
              }));
  });
}

TYPED_TEST(ArithmeticTest, ReducesInEachLayout) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 41, 11);
  const Dense b = integers(type_of<T>, 41, 11, 2);
  const Dense products = op(Op::adjoint, a) * b;
  const Dense ones(1, 41, [](Index, Index) { return 1; });
  Wide of_a = 0;
  Wide of_products = 0;
  for (Index j = 0; j < 11; ++j) {
    of_a += a(j, j);
    of_products += products(j, j);
  }
  in_each_layout<T>(a, [&](const View<T>& v) {
    EXPECT_EQ(diagonal(v), array_of<T>({11, 1, [&](Index j, Index) { return a(j, j); }}));
    EXPECT_EQ(trace(v), narrow<T>(of_a));
    EXPECT_EQ(dot(v, matrix_of<T>(b)), narrow<T>(of_products));
    EXPECT_EQ(dot(matrix_of<T>(b), v), narrow<T>(std::conj(of_products)));
    EXPECT_EQ(column_sums(v), array_of<T>(ones * a));
    EXPECT_EQ(column_dots(v, matrix_of<T>(b)), array_of<T>({11, 1, [&](Index j, Index) { return products(j, j); }}));
    const Dense last = a.block(0, 10, 41, 1);
    EXPECT_NEAR(column_norms(v).at(10), std::sqrt((op(Op::adjoint, last) * last)(0, 0).real()),
                100 * epsilon(type_of<T>));
  });
}

TYPED_TEST(ArithmeticTest, TransformsAndMirrorsInEachLayout) {
  using T = TypeParam;
  const Dense a = integers(type_of<T>, 13, 13);
  const auto number = [](Index i, Index j) { return static_cast<Real<T>>((100 * i) + j); };
  in_each_layout<T>(a, [&](const View<T>& v) {
    transform(v, [&](Index i, Index j, T& x) { x += number(i, j); });
    transform(v, matrix_of<T>(a), [&](Index i, Index j, T& x, const T& y) { x += number(i, j) - y; });
    EXPECT_EQ(dense_of(v), Dense(13, 13, [&](Index i, Index j) { return 2 * number(i, j); }));
    transform(v.block(0, 0, 13, 12), v.block(0, 1, 13, 12), [](Index, Index, T& x, const T& y) { x -= y; });
    EXPECT_EQ(dense_of(v.block(0, 0, 13, 12)), Dense(13, 12, [](Index, Index) { return -2; }));

    const Dense upper = triangle_of(a, Uplo::upper, NAN);
    generate_into(v, [&](Index i, Index j) { return narrow<T>(upper(i, j)); });
    make_hermitian(v, Uplo::upper);
    EXPECT_EQ(dense_of(v), Dense(13, 13, [&](Index i, Index j) {
                if (i == j) return Wide(a(i, i).real());
                return i < j ? a(i, j) : std::conj(a(j, i));
              }));
  });
}

TEST(Arithmetic, ShowsEachTileOnceWithItsPlace) {
  const Dense a = integers(Type::f64, 19, 14);
  in_each_layout<double>(a, [&](const View<double>& v) {
    for_each_tile(v, [](const TileView<double>& tile) {
      for (Index k = 0; k < tile.rows * tile.cols; ++k) {
        const auto [j, i] = std::div(k, tile.rows);
        tile(i, j) += double((tile.row + i) * (tile.col + j));
      }
    });
    EXPECT_EQ(dense_of(v), Dense(19, 14, [&](Index i, Index j) { return a(i, j) + double(i * j); }));
  });
  std::vector<std::pair<Index, Index>> seen;
  const auto fixed = matrix_of<double>(a, {4, {1, 1}});
  for_each_tile(fixed, [&](const TileView<const double>& tile) { seen.emplace_back(tile.col, tile.row); });
  EXPECT_EQ(seen.size(), ctx().rank() == 0 ? 20 : 0);
  EXPECT_TRUE(std::ranges::is_sorted(seen));
}

TEST(Arithmetic, ConvertsBetweenTypes) {
  const Dense a = integers(Type::f64, 12, 9);
  in_each_layout<double>(a, [&](const View<double>& v) { EXPECT_EQ(dense_of(convert<std::complex<float>>(v)), a); });
  EXPECT_EQ(dense_of(convert<Wide>(convert<float>(convert<double>(matrix_of<double>(a))))), a);
  const Dense z = integers(Type::c128, 12, 9);
  EXPECT_EQ(dense_of(convert<Wide>(convert<std::complex<float>>(matrix_of<Wide>(z)))), z);
  EXPECT_THAT(thrown<NumericalError>([&] { convert<float>(matrix_of<double>(Wide{1e300} * a)); }),
              HasSubstr("overflows"));
}

TEST(Arithmetic, SumsLongColumnsOfSinglePrecisionInDouble) {
  constexpr Index rows = 5000;
  const auto a = generate<float>(ctx(), rows, 2, [](Index i, Index j) { return i == 0 ? 0x1p24 * double(1 - j) : 1; },
                                 {{rows, 2}});
  EXPECT_THAT(column_sums(a), testing::ElementsAre(0x1p24F + 5000, 4999));
}

TEST(Arithmetic, TakesEmptyMatrices) {
  Matrix<double> a(ctx(), 0, 3);
  add(2, a, 3, a);
  scale_columns(a, {1, 2, 3});
  add_to_diagonal(a, 1);
  EXPECT_EQ(trace(a), 0);
  EXPECT_EQ(dot(a, a), 0);
  EXPECT_EQ(column_sums(a), std::vector(3, 0.0));
  EXPECT_EQ(column_norms(a), std::vector(3, 0.0));
  EXPECT_EQ(convert<float>(a).cols(), 3);
}

TEST(Arithmetic, NamesBadInputBeforeItChangesAnything) {
  const Dense good = integers(Type::f64, 12, 9);
  Dense bad = good;
  bad(7, 2) = NAN;
  auto b = matrix_of<double>(good);
  in_each_layout<double>(bad, [&](const View<double>& v) {
    const auto at_its_place = HasSubstr("A has a NaN at row 7, column 2");
    EXPECT_THAT(thrown<InvalidArgument>([&] { add(1, v, 1, b); }), at_its_place);
    EXPECT_THAT(thrown<InvalidArgument>([&] { scale(2, v); }), at_its_place);
    EXPECT_THAT(thrown<InvalidArgument>([&] { dot(v, b); }), at_its_place);
    EXPECT_THAT(thrown<InvalidArgument>([&] { column_norms(v); }), at_its_place);
    add(1, b, 0, v);
    EXPECT_EQ(dense_of(v), good);
  });
  EXPECT_THAT(thrown<InvalidArgument>([&] { scale_rows(b, std::vector(9, 1.0)); }),
              HasSubstr("9 entries, but must have 12"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { add_to_diagonal(b, INFINITY); }), HasSubstr("not finite"));
  EXPECT_EQ(dense_of(b), good);
  EXPECT_THAT(thrown<NumericalError>([&] { scale(1e308, b); }), HasSubstr("overflows"));
}

TEST(Arithmetic, WhatAFunctionThrowsOrCallsFailsAllRanks) {
  auto a = identity<double>(ctx(), 20, 20, small_tiles());
  const auto throws = [](Index i, Index j, double&) {
    if (i == 19 && j == 19) throw std::domain_error("no such entry");
  };
  EXPECT_THAT(thrown<Error>([&] { transform(a, throws); }), HasSubstr("no such entry"));
  auto small = identity<double>(ctx(), 2, 2);
  EXPECT_THAT(thrown<Error>([&] { transform(small, [&](Index, Index, double& x) { x = trace(a); }); }),
              HasSubstr("cannot be called from"));
}

TEST(Arithmetic, ReadsIntoEachLayout) {
  const Dense a = noise(Type::f64, 12, 9);
  const auto path = scratch_folder() / "into.npy";
  write(matrix_of<double>(a), path);
  in_each_layout<double>(Dense(12, 9), [&](const View<double>& v) {
    read_into(v, path);
    EXPECT_THAT(thrown<InvalidArgument>([&] { read_into(v.block(0, 0, 9, 9), path); }), HasSubstr("holds 12 x 9"));
    EXPECT_EQ(dense_of(v), a);
  });
}

}  // namespace
}  // namespace tegula::test
