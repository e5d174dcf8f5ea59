#include <numeric>

#include "tests/tiles/io/support.hpp"

namespace tegula::detail::formats::test {
namespace {

using testing::HasSubstr;

std::string market(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

class MatrixMarket : public ScratchFolder {
 protected:
  [[nodiscard]] std::filesystem::path mtx(const std::string& rest) const { return file("a.mtx", market(rest)); }
};

TEST_F(MatrixMarket, AnArrayRunsDownTheColumns) {
  EXPECT_EQ(load(mtx("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n")), (Rows<double>{{1, 3, 5}, {2, 4, 6}}));
}

TEST_F(MatrixMarket, RepeatedEntriesAdd) {
  EXPECT_EQ(load(mtx("coordinate real general\n2 2 3\n1 2 1.5\n2 1 7\n1 2 2\n")), (Rows<double>{{0, 3.5}, {7, 0}}));
}

TEST_F(MatrixMarket, APatternHoldsOnes) {
  EXPECT_EQ(load(mtx("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n")), (Rows<double>{{1, 1}, {1, 0}}));
}

TEST_F(MatrixMarket, SymmetricStorageMirrorsEitherTriangle) {
  const Rows<double> expected{{1, 2}, {2, 3}};
  EXPECT_EQ(load(mtx("coordinate real symmetric\n2 2 3\n1 1 1\n2 1 2\n2 2 3\n")), expected);
  EXPECT_EQ(load(mtx("coordinate real symmetric\n2 2 3\n1 1 1\n1 2 2\n2 2 3\n")), expected);
  EXPECT_EQ(load(mtx("array real symmetric\n2 2\n1\n2\n3\n")), expected);
}

TEST_F(MatrixMarket, SkewSymmetricStorageNegatesAndOmitsTheDiagonal) {
  const Rows<double> expected{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}};
  EXPECT_EQ(load(mtx("coordinate real skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 3\n")), expected);
  EXPECT_EQ(load(mtx("array real skew-symmetric\n3 3\n1\n2\n3\n")), expected);
}

TEST_F(MatrixMarket, OnlyHermitianStorageConjugates) {
  const Rows<Complex> hermitian{{{1, 0}, {2, -3}}, {{2, 3}, {4, 0}}};
  const Rows<Complex> symmetric{{{1, 0}, {2, 3}}, {{2, 3}, {4, 0}}};
  const std::string coordinates = "\n2 2 3\n1 1 1 0\n2 1 2 3\n2 2 4 0\n";
  const std::string array = "\n2 2\n1 0\n2 3\n4 0\n";
  EXPECT_EQ(load<Complex>(mtx("coordinate complex hermitian" + coordinates)), hermitian);
  EXPECT_EQ(load<Complex>(mtx("array complex hermitian" + array)), hermitian);
  EXPECT_EQ(load<Complex>(mtx("coordinate complex symmetric" + coordinates)), symmetric);
  EXPECT_EQ(load<Complex>(mtx("array complex symmetric" + array)), symmetric);
}

TEST_F(MatrixMarket, TakesFortranNumbersCrlfBlankLinesAndAnyLetterCase) {
  const auto saved = file("a.MM",
                          "\xEF\xBB\xBF%%matrixmarket MATRIX Array REAL General\r\n% note\r\n\r\n 4\t1 \r\n"
                          ".45\r\n\r\n+1\r\n1.0D+03\r\n-2.5d-1");
  EXPECT_EQ(load(saved), (Rows<double>{{.45}, {1}, {1000}, {-.25}}));
}

TEST_F(MatrixMarket, RealDataReadsAsComplexButNotTheReverse) {
  EXPECT_EQ(load<Complex>(mtx("array real general\n1 1\n2\n")), (Rows<Complex>{{Complex(2, 0)}}));
  EXPECT_THAT(load_error(mtx("array complex general\n1 1\n2 0\n")), HasSubstr("complex and cannot be read as f64"));
}

TEST_F(MatrixMarket, OverflowOfTheTargetTypeNamesItsLine) {
  EXPECT_THAT(load_error<float>(mtx("array real general\n2 1\ninf\n1e39\n")),
              HasSubstr("line 4: '1e39' overflows f32"));
}

TEST_F(MatrixMarket, AFaultyBodyIsRefusedWithItsLine) {
  expect_refusals("a.mtx",
                  {{market("array real general\n3 1\n1\n2\n"), "line 4: the file ends after 2 of its 3"},
                   {market("array real general\n1 1\n1\n\n2\n"), "line 5: more entries than the 1"},
                   {market("array real general\n2 2\n1 2\n3 4\n"), "line 3: the banner calls for"},
                   {market("array complex general\n1 1\n1\n"), "'REAL IMAGINARY'"},
                   {market("array real general\n1 1\n1.5x\n"), "line 3: '1.5x' is not a real number"},
                   {market("array real general\n1 1\n1,5\n"), "needs decimal points"},
                   {market("coordinate real general\n2 2 1\n0 1 1\n"), "line 3: '0' is not a row index from 1 to 2"},
                   {market("coordinate real general\n2 2 1\n1 3 1\n"), "'3' is not a column index"},
                   {market("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), "line 4: entries lie on both sides"},
                   {market("coordinate real skew-symmetric\n2 2 1\n1 1 1\n"), "line 3: a skew-symmetric"},
                   {market("array complex hermitian\n1 1\n1 2\n"), "line 3: a hermitian"}});
}

TEST_F(MatrixMarket, ADiagonalIsJudgedAsWrittenWhateverTheType) {
  using Single = std::complex<float>;
  EXPECT_THAT(load_error<Single>(mtx("array complex hermitian\n1 1\n1 1e-9\n")), HasSubstr("imaginary part '1e-9'"));
  EXPECT_THAT(load_error<Single>(mtx("coordinate complex hermitian\n1 1 1\n1 1 1 1e-60\n")),
              HasSubstr("real diagonal"));
  EXPECT_THAT(load_error<float>(mtx("coordinate real skew-symmetric\n1 1 1\n1 1 1e-60\n")), HasSubstr("zero diagonal"));
  EXPECT_THAT(load_error(mtx("coordinate pattern skew-symmetric\n1 1 1\n1 1\n")), HasSubstr("zero diagonal"));
  EXPECT_EQ(load<float>(mtx("coordinate real skew-symmetric\n1 1 1\n1 1 -0.0\n")), (Rows<float>{{0}}));
}

TEST_F(MatrixMarket, AFaultyHeaderIsRefusedWithItsLine) {
  expect_refusals("a.mtx", {{"1 1\n1\n", "line 1: expected a banner"},
                            {market("array quaternion general\n"), "line 1: the banner has 'quaternion'"},
                            {market("array pattern general\n1 1\n"), "needs coordinate storage"},
                            {market("array real general\n"), "ends before its size line"},
                            {market("array real general\n-1 1\n"), "line 2: expected the sizes"},
                            {market("array real symmetric\n2 3\n"), "must be square"}});
}

TEST_F(MatrixMarket, InspectionRefusesImpossibleSizes) {
  EXPECT_THAT(inspect_error(mtx("array real general\n100000 100000\n1\n")), HasSubstr("promises 10000000000"));
  EXPECT_THAT(inspect_error(mtx("coordinate real general\n9 9 9223372036854775807\n")), HasSubstr("promises"));
  EXPECT_THAT(inspect_error(mtx("coordinate real general\n4294967296 4294967296 0\n")), HasSubstr("too large"));
  EXPECT_THAT(inspect_error(mtx("array real general\n99999999999999999999 1\n")), HasSubstr("below 2^63"));
}

TEST(MatrixMarketCollection, RealFilesHaveTheirListedEntries) {
  const std::filesystem::path data = TEGULA_DATA_DIR;
  if (!std::filesystem::exists(data / "illc1033.mtx")) GTEST_SKIP() << "no real files in " << data;
  EXPECT_EQ(load(data / "illc1033.mtx").at(1032).at(319), 6.163941529e-02);
  EXPECT_EQ(load(data / "well1850_rhs1.mtx").at(1849).at(0), -2.917049148e+01);
  EXPECT_EQ(load<Complex>(data / "mhd1280b.mtx").at(1278).at(1279), -4.21835721e-06);
  double ones = 0;
  for (const auto& row : load(data / "can___62.mtx")) ones += std::reduce(row.begin(), row.end());
  EXPECT_EQ(ones, (2 * 140) - 62);
}

}  // namespace
}  // namespace tegula::detail::formats::test
