#include <cmath>
#include <limits>

#include "tests/tiles/io/support.hpp"
#include "tiles/io/limits.hpp"

namespace tegula::detail::formats::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class DelimitedText : public ScratchFolder {
 protected:
  [[nodiscard]] std::filesystem::path csv(std::string_view text) const { return file("a.csv", text); }
  [[nodiscard]] std::vector<std::string> notes(std::string_view text) const { return inspect(csv(text)).notes; }

  void expect_same_matrix(std::initializer_list<std::string_view> texts) const {
    for (const std::string_view text : texts) {
      SCOPED_TRACE(text);
      EXPECT_EQ(load(csv(text)), (Rows<double>{{1.5, -2, 3}, {4, 5.25, 6}}));
    }
  }
};

TEST_F(DelimitedText, FindsTheDelimiterAndTheDecimalMark) {
  expect_same_matrix({"1.5,-2,3\n4,5.25,6\n", "1.5, -2,\t3\n4, 5.25,\t6\n", "1,5;-2;3\n4;5,25;6\n",
                      "1.5;-2;3\n4;5.25;6\n", "1.5\t-2\t3\n4\t5.25\t6\n", "1,5\t-2\t3\n4\t5,25\t6\n",
                      "  1.5   -2 3\n 4\t5.25  6 \n", "1,5 -2 3\n4 5,25 6\n", "1.5|-2|3\n4|5.25|6\n",
                      "sep=:\n1.5:-2:3\n4:5.25:6\n"});
}

TEST_F(DelimitedText, TakesWhatSpreadsheetsAdd) {
  expect_same_matrix({"\uFEFF1.5,-2,3\r\n4,5.25,6", "1.5,-2,3\r4,5.25,6\r", "sep=;\r\n1,5;-2;3;\r\n4;5,25;6;\r\n",
                      "\"1,5\",\"-2\",\"3\"\n\"4\",\"5,25\",\"6\"\n", "\n1.5,-2,3,,\n,,,,\n \n4,5.25,6,,\n\n",
                      ",1.5,-2,3\n,4,5.25,6\n", "1.5,\u22122,+3\n4.,5.25,0.6D1\n"});
}

TEST_F(DelimitedText, SkipsTitlesHeadersCommentsAndLabels) {
  expect_same_matrix({"x,y,z\n1.5,-2,3\n4,5.25,6\n", "2024 results\n\nx1,x2,x3\n1.5,-2,3\n4,5.25,6\n",
                      "Matrix 7\n1.5 -2 3\n4 5.25 6\n", "alpha,0.5\nbeta,2\nx,y,z\n1.5,-2,3\n4,5.25,6\n",
                      "# x y z\n1.5 -2 3 # first\n% more\n4 5.25 6\n", "a,1.5,-2,3\n\"b, \"\"c\"\"\",4,5.25,6\n",
                      "day,x,y,z\n2024-01-31,1.5,-2,3\n2024-02-01,4,5.25,6\n"});
}

TEST_F(DelimitedText, SkipsTheIndexAndHeaderOfPandas) {
  expect_same_matrix({",0,1,2\n0,1.5,-2.0,3.0\n1,4.0,5.25,6.0\n", "\t0\t1\t2\n7\t1.5\t-2\t3\n9\t4\t5.25\t6\n",
                      " 0 1 2\n0 1.5 -2 3\n1 4 5.25 6\n", ",x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n",
                      ",2019,2021,2023\na,1.5,-2,3\nb,4,5.25,6\n", "Unnamed: 0,x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n"});
  EXPECT_EQ(load(csv(",0\n0,1.5\n1,2.5\n")), (Rows<double>{{1.5}, {2.5}}));
}

TEST_F(DelimitedText, SkipsTheRowNamesOfR) {
  expect_same_matrix({"\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,5.25,6\n",
                      "\"x\" \"y\" \"z\"\n\"1\" 1.5 -2 3\n\"2\" 4 5.25 6\n", "V1 V2 V3\n1 1.5 -2 3\n2 4 5.25 6\n",
                      "     [,1] [,2] [,3]\n[1,] 1.5 -2 3\n[2,] 4 5.25 6\n"});
}

TEST_F(DelimitedText, SaysWhatWasSkippedOrAssumed) {
  EXPECT_THAT(notes("1.5,2\n3,4\n"), IsEmpty());
  EXPECT_THAT(notes("# note\n;x;y\na;1,5;2\n\nb;3;4\n"),
              ElementsAre(HasSubstr("line 2 as a header: ';x;y'"), HasSubstr("column 1 as row labels"),
                          HasSubstr("decimal commas"), HasSubstr("1 comment line"), HasSubstr("1 empty row")));
}

TEST_F(DelimitedText, NumbersThatMayOnlyCountAreKeptWithANote) {
  EXPECT_EQ(load(csv("0,1,2\n3,4,5\n")), (Rows<double>{{0, 1, 2}, {3, 4, 5}}));
  EXPECT_THAT(notes("0,1,2\n3,4,5\n"), Contains(HasSubstr("Read line 1 as data")));
  EXPECT_THAT(notes("2019,2020\n3.5,4.5\n"), Contains(HasSubstr("Read line 1 as data")));
  EXPECT_THAT(notes("0,1.5\n1,2.5\n2,3.5\n"), Contains(HasSubstr("Read column 1 as data")));
}

TEST_F(DelimitedText, PairsOfIntegersAreTwoColumnsUnlessDeclaredOtherwise) {
  EXPECT_EQ(load(csv("1,5\n2,25\n")), (Rows<double>{{1, 5}, {2, 25}}));
  EXPECT_THAT(notes("1,5\n2,25\n"), Contains(HasSubstr("sep=;")));
  EXPECT_EQ(load(csv("sep=;\n1,5\n2,05\n")), (Rows<double>{{1.5}, {2.05}}));
  EXPECT_EQ(load(csv("sep=,\n1,5\n2,05\n")), (Rows<double>{{1, 5}, {2, 5}}));
}

TEST_F(DelimitedText, AnAmbiguousFileIsRefusedWithAFix) {
  expect_refusals("a.csv", {{"0,1,2\n1.0,2.5,3.0\n", "line 1: the row 0, 1, ... may be data or pandas'"},
                            {"1,5\n2,05\n", "line 2, column 2: '05' looks like half of a number"},
                            {"x\n1,5\n2,5\n", "'sep=;'"},
                            {"1,5\n2\n", "'sep=;'"},
                            {"1,234\t5\n6\t7,000\n", "write '1,2340'"},
                            {"1.234;5\n6;7.000\n", "write '1.2340'"},
                            {"1.234;5\n6;7,5\n", "line 2, column 2: '7,5' and '1.234' on line 1 mix"},
                            {"a,1,2\nTotal,1,2\n", "line 2, column 1: the row 'Total'"}});
}

TEST_F(DelimitedText, ATypoIsNeverDroppedAsAHeaderLabelOrComment) {
  expect_refusals("a.csv", {{"1,2x,3\n4,5,6\n", "line 1, column 2: '2x' is not a number"},
                            {"abc,2,3\n4,5,6\n", "line 1, column 1: 'abc' is not a number"},
                            {"abc,def,ghi,4\n4,5,6,7\n", "line 1, column 2: 'def'"},
                            {"1,2,3\nabc,5,6\n", "line 2, column 1: 'abc'"},
                            {"1x,2,3\n", "line 1, column 1: '1x'"},
                            {"O.5\n2\n", "line 1, column 1: 'O.5'"},
                            {"x1.5\n2\n", "line 1, column 1: 'x1.5'"},
                            {"\xEF\xBC\x91\n2\n", "line 1, column 1"},
                            {"NA\n2\n", "line 1, column 1: 'NA'"},
                            {"5%,1\n6%,2\n", "line 1, column 1: '5%'"},
                            {"1.234,5;1\n2.345,5;2\n", "line 1, column 1: '1.234,5'"},
                            {"(5),1\n", "line 1, column 1: '(5)'"},
                            {"1,2\n#DIV/0!,4\n", "line 2, column 1: '#DIV/0!'"}});
}

TEST_F(DelimitedText, AnEmptyCellOrRaggedRowIsRefusedWithItsPlace) {
  expect_refusals("a.csv", {{"1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"},
                            {",2,3\n4,5,6\n", "line 1, column 1: the cell is empty"},
                            {",0,1\n0,1.5,\n1,2.5,3.5\n", "line 2, column 3: the cell is empty"},
                            {"1,2,\n4,5,6\n", "line 1, column 3: the cell is empty"},
                            {"1,2,3\n4,5,\n", "line 2, column 3: the cell is empty"},
                            {"x,y,z\n1,2,\n4,5,\n", "line 2, column 3: the cell is empty"},
                            {"1\t2\t3\n4\t\t6\n", "line 2, column 2: the cell is empty"},
                            {"1.5\n\"\"\n2\n", "line 2, column 1: the cell is empty"},
                            {"1,2,3\n\n4,5\n", "line 3: the row has 2 cells, but line 1 has 3"},
                            {"1 2\n4 5 6\n", "line 2: the row has 3 cells, but line 1 has 2"}});
}

TEST_F(DelimitedText, AFileThatIsNoTableIsRefused) {
  expect_refusals("a.txt", {{"x,y\n", "no row of numbers"},
                            {"# nothing\n\n", "holds no numbers"},
                            {std::string("\xFF\xFE"
                                         "1\0",
                                         4),
                             "UTF-16"},
                            {std::string("1\0,\0", 4), "NUL bytes"},
                            {"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 5\n", "extension .mtx"}});
}

TEST_F(DelimitedText, OneComplexCellMakesTheMatrixComplex) {
  const auto saved = csv("7, (1.0e+00+2.0e+00j), (1+-2j)\n-3i,1 - 2im,1e-1-2e+1J\n");
  EXPECT_EQ(inspect(saved).type, Type::c128);
  EXPECT_EQ(load<Complex>(saved), (Rows<Complex>{{{7, 0}, {1, 2}, {1, -2}}, {{0, -3}, {1, -2}, {0.1, -20}}}));
  EXPECT_THAT(load_error(saved), HasSubstr("complex"));
}

TEST_F(DelimitedText, NanAndInfinityAreNumbers) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_THAT(load(csv("NaN,Inf,-infinity\n")).at(0), ElementsAre(testing::IsNan(), infinity, -infinity));
}

TEST_F(DelimitedText, SinglePrecisionIsRoundedOnce) {
  // Just above the midpoint of 1 and the next float. As a double it is the midpoint, which would round down.
  EXPECT_EQ(load<float>(csv("1.00000005960464477539062501\n")).at(0).at(0), std::nextafter(1.0F, 2.0F));
}

TEST_F(DelimitedText, OverflowOfTheTargetTypeNamesItsCell) {
  EXPECT_THAT(load_error<float>(csv("1,2\n3,-1e39\n")), HasSubstr("line 2, column 2: '-1e39' overflows f32"));
  EXPECT_THAT(load_error(csv("1e999\n")), HasSubstr("line 1, column 1: '1e999' overflows f64"));
}

TEST_F(DelimitedText, LinesAreCountedRightWhereACrlfStraddlesTheBuffer) {
  for (std::size_t blanks = buffer_bytes - 3; blanks <= buffer_bytes; ++blanks) {
    EXPECT_THAT(load_error(csv(std::string(blanks, ' ') + "1\r\n2\r\nx\r\n")), HasSubstr("line 3, column 1"));
  }
}

TEST_F(DelimitedText, AFileThatChangedAfterInspectionIsRefused) {
  const Header header = inspect(csv("1 2\n"));
  RowsSink<double> sink(header);
  for (const char* text : {"1 2\n3 4\n", "1 2 3\n", "1 2j\n"}) {
    EXPECT_THAT(file_error([&] { read_entries(csv(text), header, sink); }), HasSubstr("changed"));
  }
}

TEST(DelimitedTextCollection, TheNistRegressionsAreFoundBelowTheirPreambles) {
  const std::filesystem::path data = TEGULA_DATA_DIR;
  if (!std::filesystem::exists(data / "Longley.dat")) GTEST_SKIP() << "no real files in " << data;
  const Rows<double> longley = load(data / "Longley.dat");
  ASSERT_EQ(longley.size(), 16U);
  EXPECT_THAT(longley.front(), ElementsAre(60323, 83, 234289, 2356, 1590, 107608, 1947));
  EXPECT_EQ(load(data / "Norris.dat").size(), 36U);
  EXPECT_EQ(load(data / "Pontius.dat").size(), 40U);
  EXPECT_EQ(load(data / "Wampler1.dat").size(), 21U);
}

}  // namespace
}  // namespace tegula::detail::formats::test
