#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "tests/tiles/io/support.hpp"

namespace tegula::detail::formats::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <class Stored>
std::string bytes(std::initializer_list<Stored> values, std::endian order = std::endian::little) {
  std::string all;
  for (const Stored value : values) {
    auto one = std::bit_cast<std::array<char, sizeof(Stored)>>(value);
    if (order != std::endian::native) std::ranges::reverse(one);
    all.append(one.begin(), one.end());
  }
  return all;
}

std::string dictionary(const std::string& descr, const std::string& shape, bool fortran = false) {
  return "{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape +
         ", }\n";
}

std::string preamble(const std::string& header, char version = 1) {
  const std::string length = bytes({static_cast<std::uint32_t>(header.size())}).substr(0, version == 1 ? 2 : 4);
  return "\x93NUMPY" + std::string{version, 0} + length + header;
}

class Npy : public ScratchFolder {
 protected:
  [[nodiscard]] std::filesystem::path npy(const std::string& header, const std::string& data, char version = 1) const {
    return file("a.npy", preamble(header, version) + data);
  }
  /// The values of a file of two.
  [[nodiscard]] std::vector<double> pair(const std::string& descr, const std::string& data) const {
    return load(npy(dictionary(descr, "(1, 2)"), data)).at(0);
  }
};

TEST_F(Npy, ReadsBothOrdersInVersionsOneToThree) {
  const std::string data = bytes<double>({1, 2, 3, 4, 5, 6});
  for (char version = 1; version <= 3; ++version) {
    EXPECT_EQ(load(npy(dictionary("<f8", "(2, 3)"), data, version)), (Rows<double>{{1, 2, 3}, {4, 5, 6}}));
    EXPECT_EQ(load(npy(dictionary("<f8", "(2, 3)", true), data, version)), (Rows<double>{{1, 3, 5}, {2, 4, 6}}));
  }
}

TEST_F(Npy, SwapsEachPartOfBigEndianNumbers) {
  EXPECT_THAT(pair(">f8", bytes<double>({1.5, -2}, std::endian::big)), ElementsAre(1.5, -2));
  EXPECT_THAT(pair(">i2", bytes<std::int16_t>({258, -2}, std::endian::big)), ElementsAre(258, -2));
  EXPECT_EQ(load<Complex>(npy(dictionary(">c8", "()"), bytes<float>({1, 2}, std::endian::big))),
            (Rows<Complex>{{Complex(1, 2)}}));
}

TEST_F(Npy, ConvertsIntegersAndBooleans) {
  EXPECT_THAT(pair("|b1", bytes<char>({0, 1})), ElementsAre(0, 1));
  EXPECT_THAT(pair("|i1", "\xFF\x02"), ElementsAre(-1, 2));
  EXPECT_THAT(pair("|u1", "\xFF\x02"), ElementsAre(255, 2));
  EXPECT_THAT(pair("<i4", bytes<std::int32_t>({-70000, 3})), ElementsAre(-70000, 3));
  EXPECT_THAT(pair("<u8", bytes<std::uint64_t>({1ULL << 63U, 3})), ElementsAre(0x1p63, 3));
}

TEST_F(Npy, WidensHalfPrecisionExactly) {
  EXPECT_THAT(pair("<f2", bytes<std::uint16_t>({0x3E00, 0xFBFF})), ElementsAre(1.5, -65504));
  EXPECT_THAT(pair("<f2", bytes<std::uint16_t>({0x0001, 0x7C00})),
              ElementsAre(0x1p-24, std::numeric_limits<double>::infinity()));
}

TEST_F(Npy, TheTypeFollowsTheStoredOne) {
  const auto type = [this](const char* descr) { return inspect(npy(dictionary(descr, "(0,)"), "")).type; };
  EXPECT_EQ(type("<f2"), Type::f32);
  EXPECT_EQ(type("<f4"), Type::f32);
  EXPECT_EQ(type("<i2"), Type::f64);
  EXPECT_EQ(type("<c8"), Type::c64);
  EXPECT_EQ(type("<c16"), Type::c128);
}

TEST_F(Npy, AOneDimensionalArrayIsAColumn) {
  const auto saved = npy(dictionary("<f4", "(3,)"), bytes<float>({1, 2, 3}));
  EXPECT_TRUE(inspect(saved).vector);
  EXPECT_EQ(load(saved), (Rows<double>{{1}, {2}, {3}}));
  EXPECT_EQ(load<Complex>(saved).at(2).at(0), Complex(3, 0));
}

TEST_F(Npy, TakesTheDictionariesOfOtherWriters) {
  EXPECT_EQ(load(npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"<f8"})", bytes<double>({1, 2}))),
            (Rows<double>{{1, 2}}));
}

TEST_F(Npy, BytesAfterTheArrayAreNoted) {
  EXPECT_THAT(inspect(npy(dictionary("<f8", "(1,)"), bytes<double>({1, 2}))).notes, ElementsAre(HasSubstr("8 bytes")));
}

TEST_F(Npy, OverflowOfTheTargetTypeNamesItsEntry) {
  const std::string data = bytes<double>({std::numeric_limits<double>::infinity(), 1e300, 3, 4});
  EXPECT_THAT(load_error<float>(npy(dictionary("<f8", "(2, 2)"), data)), HasSubstr("[0, 1]: '1e+300' overflows f32"));
  EXPECT_THAT(load_error<float>(npy(dictionary("<f8", "(2, 2)", true), data)), HasSubstr("[1, 0]"));
}

TEST_F(Npy, RefusesWhatIsNotAMatrixOfNumbers) {
  expect_refusals("a.npy", {{preamble(dictionary("|O", "(1,)")), "object arrays"},
                            {preamble(dictionary("<U3", "(1,)")), "dtype '<U3'"},
                            {preamble(dictionary("<f16", "(1,)")), "dtype '<f16'"},
                            {preamble(dictionary("", "(1,)")), "dtype ''"},
                            {preamble("{'descr': [('x', '<f8')]}"), "structured arrays"},
                            {preamble(dictionary("<f8", "(1, 1, 1, 1)")), "4 dimensions"},
                            {preamble(dictionary("<f8", "(-1,)")), "'-1' in the shape"},
                            {preamble("{'descr': '<f8'}"), "no 'fortran_order'"},
                            {preamble("{}", 4), "version 4"},
                            {"PK\x03\x04", ".npz archive"},
                            {"1,2\n", "not a .npy file"}});
}

TEST_F(Npy, InspectionRefusesImpossibleSizes) {
  EXPECT_THAT(inspect_error(npy(dictionary("<f8", "(100000, 100000)"), "")), HasSubstr("promises"));
  EXPECT_THAT(inspect_error(npy(dictionary("<f8", "(4294967296, 4294967296)"), "")), HasSubstr("too large"));
}

TEST_F(Npy, InspectionRefusesAFileCutShortAnywhere) {
  const std::string whole = preamble(dictionary("<f8", "(2,)")) + bytes<double>({1, 2});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(inspect_error(file("a.npy", whole.substr(0, size))), HasSubstr("a.npy: ")) << size;
  }
}

}  // namespace
}  // namespace tegula::detail::formats::test
