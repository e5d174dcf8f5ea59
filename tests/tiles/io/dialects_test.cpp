// Files as Octave, R, Fortran, Julia and other programs write them.
#include "tests/tiles/io/support.hpp"

namespace tegula::detail::formats::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::string octave(const std::string& name, const std::string& type, const std::string& rest) {
  return "# name: " + name + "\n# type: " + type + "\n" + rest + "\n\n";
}

class Dialect : public ScratchFolder {
 protected:
  [[nodiscard]] std::filesystem::path txt(std::string_view text) const { return file("a.txt", text); }

  template <Scalar T>
  void expect_matrix(const Rows<T>& expected, std::initializer_list<std::string> texts) const {
    for (const std::string& text : texts) {
      Rows<T> rows;
      EXPECT_EQ(file_error([&] { rows = load<T>(txt(text)); }), "no error") << text;
      EXPECT_EQ(rows, expected) << text;
    }
  }

  void expect_real(std::initializer_list<std::string> texts) const { expect_matrix<double>({{2, -1}, {-1, 2}}, texts); }
  void expect_complex(std::initializer_list<std::string> texts) const {
    expect_matrix<Complex>({{{2, 0}, {0, -1}}, {{0, 1}, {2, 0}}}, texts);
  }
};

TEST_F(Dialect, OctavesFullMatricesAndScalarsAreRead) {
  const std::string real = "# rows: 2\n# columns: 2\n 2 -1\n -1 2\n";
  const std::string complex = "# rows: 2\n# columns: 2\n (2,0) (0,-1)\n (0,1) (2,0)\n";
  expect_real({"# Created by Octave 9.2.0\n" + octave("A", "matrix", real), octave("A", "global float matrix", real)});
  expect_complex({octave("A", "complex matrix", complex), octave("A", "float complex matrix", complex)});
  expect_matrix<Complex>({{Complex(1, 2)}}, {octave("z", "complex scalar", "(1,2)\n")});
}

TEST_F(Dialect, OctavesOtherTypesAreRefusedWithTheWayToSaveThem) {
  for (const auto& [type, rest] : std::initializer_list<std::pair<std::string, std::string>>{
           {"sparse matrix", "# nnz: 2\n# rows: 2\n# columns: 2\n1 1 2\n2 2 2\n"},
           {"sparse complex matrix", "# nnz: 1\n# rows: 2\n# columns: 2\n1 1 (2,1)\n"},
           {"diagonal matrix", "# rows: 2\n# columns: 2\n4.5\n1.5\n"},
           {"permutation matrix", "# size: 2\n# orient: c\n2\n1\n"},
           {"double_range", "# base, limit, increment\n1 5 1\n"},
           {"int32 matrix", "# ndims: 2\n 2 1\n  1\n  2\n"},
           {"matrix", "# ndims: 3\n 1 1 2\n 1\n 2\n"},
           {"scalar struct", "# ndims: 2\n 1 1\n# length: 1\n" + octave("x", "scalar", "1\n")},
           {"cell", "# rows: 1\n# columns: 1\n" + octave("<cell-element>", "scalar", "1\n")}}) {
    EXPECT_THAT(inspect_error(txt(octave("A", type, rest))),
                AllOf(HasSubstr("Octave's text format"), HasSubstr("'A'"), HasSubstr("dlmwrite('a.csv', full(A)")))
        << type;
  }
}

TEST_F(Dialect, TwoOctaveVariablesAreNeverStacked) {
  const std::string second = octave("B", "matrix", "# rows: 1\n# columns: 2\n 5 0\n");
  EXPECT_THAT(inspect_error(txt(octave("A", "matrix", "# rows: 1\n# columns: 2\n 2 -1\n") + second)),
              AllOf(HasSubstr("line 9"), HasSubstr("two matrices"), HasSubstr("'A' and 'B'")));
  std::string tall = "# rows: 3000\n# columns: 2\n";
  for (int row = 0; row < 3000; ++row) tall += " 2 -1\n";
  EXPECT_THAT(inspect_error(txt(octave("A", "matrix", tall) + second)), HasSubstr("two matrices"));
}

TEST_F(Dialect, CommentsThatOnlyResembleOctavesAreSkipped) {
  expect_real({"# name: run 7\n# type: calibration\n# ndims: 2\n2 -1\n-1 2\n", "# type: sparse matrix\n2 -1\n-1 2\n"});
}

TEST_F(Dialect, QuotedNumbersOverBareOnesAreAHeader) {
  expect_real({"\"10\",\"20\"\n2,-1\n-1,2\n", "\"0.5\";\"1e3\"\n2;-1\n-1;2\n", "\"10\" \"20\"\n2 -1\n-1 2\n",
               "\"x\",\"20\"\n2,-1\n-1,2\n", "\"25%\",\"75%\"\n2,-1\n-1,2\n", "Title\n\"10\",\"20\"\n2,-1\n-1,2\n"});
  expect_matrix<double>({{2}, {-1}}, {"\"10\"\n2\n-1\n"});
  expect_matrix<double>({{1, 2, 3}}, {"\"x\",\"y\",\"10\"\n1,2,3\n"});
  EXPECT_THAT(inspect(txt("\"10\",\"20\"\n2,-1\n-1,2\n")).notes, ElementsAre(HasSubstr("line 1 as a header")));
}

TEST_F(Dialect, NumericRowNamesUnderAQuotedHeaderAreLabels) {
  expect_real({"\"\",\"10\",\"20\"\n\"10\",2,-1\n\"20\",-1,2\n", "\"\";\"10\";\"20\"\n\"0.5\";2;-1\n\"-1\";-1;2\n",
               "\"10\" \"20\"\n\"0.5\" 2 -1\n\"1.5\" -1 2\n", "\"10\" \"20\"\n\"a\" 2 -1\n\"b\" -1 2\n",
               "\"x\" \"y\"\n\"0.5\" 2 -1\n\"1.5\" -1 2\n", ",\"10\",\"20\"\n10,2,-1\n20,-1,2\n"});
  EXPECT_THAT(inspect_error(txt(",10,20\n10,2,-1\n20,-1,2\n")), HasSubstr("put the names in double quotes"));
}

TEST_F(Dialect, QuotesThatDoNotSetALineApartLeaveItData) {
  expect_real({"\"2\",\"-1\"\n\"-1\",\"2\"\n", "\"2,0\",\"-1,0\"\n-1,2\n", "\"2\",\"-1\"\n\"-1,0\",\"2,0\"\n",
               "x,y\n\"2\",\"-1\"\n-1,2\n", "\"Title\"\n\"2,0\",-1\n\"-1,0\",2\n", "\"Title\"\n\"2.0\",-1\n-1,2\n"});
  expect_matrix<double>({{1}, {2}, {3}}, {"\"1\"\n2\n\"3\"\n"});
}

TEST_F(Dialect, PairsInBracketsAreComplex) {
  expect_complex({"  (2.0,0.0)  (0.0,-1.0)\n  (0.0,1.0)  (2.0,0.0)\n", "(2,0),(0,-1)\n(0,1),(2,0)\n",
                  " (  2.0  ,  0.0  ) ( 0.0, -0.1D+01)\n ( 0., 1.) ( 2., 0.)\n", "(2,0)\t(0,-1)\n(0,1)\t(2,0)\n",
                  "\"(2,0)\",\"(0,-1)\"\n\"(0,1)\",\"(2,0)\"\n", "x;y\n(2,0);(0,-1)\n(0,1);(2,0)\n"});
  expect_matrix<Complex>({{Complex(1, 2)}, {Complex(3, 4)}}, {"(1,2)\n(3,4)\n", "z\n(1.0, 2.0)\n(3.0, 4.0)\n"});
  expect_matrix<Complex>({{{1.5, 2}, {3, 0}}}, {"(1,5+2j);3\n"});
  EXPECT_THAT(inspect(txt("(1,2)\n")).notes, Contains(HasSubstr("'(1,2)' as complex")));
  EXPECT_THAT(load_error<std::complex<float>>(txt("(1,1e39)\n")), HasSubstr("overflows c64"));
}

TEST_F(Dialect, AnAccountantsNegativeIsNeverComplex) {
  expect_refusals("a.csv", {{"5,\"(1,234)\"\n", "line 1, column 2: '(1,234)' and '5' on line 1 mix"},
                            {"(1,5);2,5\n", "line 1, column 2: '2,5' and '(1,5)' on line 1 mix"},
                            {"(1,234.50)\n(12,000.00)\n", "may be a complex or a negative number"},
                            {"(1,5);(2,25)\n", "may be a complex or a negative number"},
                            {"(1,2,3)\n", "'(1,2,3)' is not a number"},
                            {"(1,2) (3,)\n", "column 2: '(3,)' is not a number"}});
}

TEST_F(Dialect, FortranMayLeaveOutTheLetterOfAThreeDigitExponent) {
  expect_matrix<double>({{2, 1e-101}, {-2.5e200, 3}},
                        {"  0.2000000E+01  0.1000000-100\n -0.2500000+201  0.3000000E+01\n", "2,.1-100\n-25.+199,3\n"});
  expect_matrix<Complex>({{{1e-101, 1e100}}}, {"(0.1-100,0.1+101)\n"});
  expect_matrix<Complex>({{{1.5, -100}}}, {"1.5-100j\n"});
  EXPECT_EQ(load(file("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n0.1-100\n")), (Rows<double>{{1e-101}}));
  EXPECT_THAT(load_error(txt("0.1+400\n")), HasSubstr("overflows f64"));
  for (const std::string cell : {"1-100", "1.5-10", "1.5-010", "1.5-1000", "1.5e1-100"}) {
    EXPECT_THAT(load_error(txt("1 " + cell + "\n")), HasSubstr("'" + cell + "' is not a number"));
  }
}

TEST_F(Dialect, BlanksAroundTheSignDoNotSplitAComplexNumber) {
  expect_complex({"2.0 + 0.0im\t0.0 - 1.0im\n0.0 + 1.0im\t2.0 + 0.0im\n", "2 + 0im,0 - 1im\n0 + 1im,2 + 0im\n",
                  "2.0 + 0.0im 0.0 - 1.0im\n0.0 + 1.0im 2.0 + 0.0im\n", "   2 + 0i   0 - 1i\n   0 + 1i   2 + 0i\n",
                  "2 + 0im, 0 - 1im\n0 + 1im, 2 + 0im\n", "(2 + 0j) (0 - 1j)\n(0 + 1j) (2 + 0j)\n",
                  "2.0f0 + 0.0f0im\t0.0f0 - 1.0f0im\n0.0f0 + 1.0f0im\t20.0f-1 + 0.0f0im\n"});
  expect_matrix<Complex>({{Complex(1, 2)}, {Complex(3, -4)}}, {"1.0 + 2.0im\n3.0 - 4.0im\n"});
  expect_matrix<Complex>({{{1, 0}, {0, -2}}}, {"1 -2i\n"});
  expect_refusals("a.txt", {{"1 2 3\n4 - 6\n", "line 2, column 2: '-'"}, {"1 1f5\n", "'1f5' is not a number"}});
}

TEST_F(Dialect, AFormatThatIsNotReadIsNamedWithACommandThatConvertsIt) {
  EXPECT_THAT(inspect_error("l2.npz"), AllOf(HasSubstr("NumPy's .npz"), HasSubstr("save('l2.npy', n.load('l2.npz')")));
  EXPECT_THAT(inspect_error("in/l2.MAT"), AllOf(HasSubstr("MATLAB"), HasSubstr("'in/l2.mtx', s.loadmat('in/l2.MAT')")));
  for (const std::string name : {"l2.rb", "l2.hb", "l2.rsa", "l2.rua"}) {
    EXPECT_THAT(inspect_error(name), AllOf(HasSubstr("Rutherford-Boeing"), HasSubstr("open('" + name + "')")));
  }
  EXPECT_THAT(inspect_error("l2.rua.gz"), AllOf(HasSubstr("open('l2.rua')"), EndsWith("(after gunzip)")));
  EXPECT_THAT(inspect_error("l2.tar.gz"), EndsWith("tar -xf 'l2.tar.gz'"));
  EXPECT_THAT(inspect_error("it's $x.npz"), HasSubstr("save('FILE.npy', n.load('FILE.npz')"));
}

}  // namespace
}  // namespace tegula::detail::formats::test
