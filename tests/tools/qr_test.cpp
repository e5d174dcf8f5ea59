#include <fmt/format.h>

#include <cmath>
#include <cstdint>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using QrCommand = CommandLine;

/// R is (5, 10; 0, 2), and Q is (0.6, 0; 0.8, 0; 0, 1), up to signs.
constexpr auto small_matrix = "3.0 6.0\n4.0 8.0\n0.0 2.0\n";

TEST_F(QrCommand, PrintsRIfNoOutputIsNamed) {
  put("a.txt", small_matrix);
  EXPECT_THAT(moduli(output_of("tegula qr a.txt")), are_near({5, 10, 0, 2}));
}

TEST_F(QrCommand, WritesTheNamedFactorsAndPrintsNothing) {
  put("a.txt", small_matrix);
  EXPECT_EQ(output_of("tegula qr a.txt --q q.csv --r r.tsv"), "");
  EXPECT_THAT(moduli(get("q.csv")), are_near({0.6, 0, 0.8, 0, 0, 1}));
  EXPECT_THAT(moduli(get("r.tsv")), are_near({5, 10, 0, 2}));
}

TEST_F(QrCommand, FullGivesASquareQAndAnRShapedLikeA) {
  put("a.txt", small_matrix);
  expect_accurate(json_of("tegula qr a.txt --full --q q.txt --r r.txt --check"), 2);
  EXPECT_THAT(moduli(get("q.txt")), are_near({0.6, 0, 0.8, 0.8, 0, 0.6, 0, 1, 0}));
  EXPECT_THAT(moduli(get("r.txt")), are_near({5, 10, 0, 2, 0, 0}));
}

TEST_F(QrCommand, JsonDescribesTheRun) {
  put("a.txt", min_matrix(40, 30));
  const auto summary = json_of("tegula qr a.txt --method householder --tile 8 --grid 1x1 --cpus 1 --gpus 0 --tf32");
  const auto expected = R"({"routine": "qr", "method": "householder", "type": "f64", "m": 40, "n": 30, "tile": 8,
                            "tile_rows": 8, "grid": "1x1", "tf32": false, "bytes_sent": 0, "messages": 0,
                            "schedule": {"panel": 8, "bandwidth": 0, "packed": false}})"_json;
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(summary.at(key), value) << key;
  EXPECT_GT(summary.at("seconds").get<double>(), 0);
  EXPECT_GT(summary.at("tasks").at("cpu").get<int>(), 10);
  EXPECT_EQ(summary.at("tasks").at("cuda"), 0);
  EXPECT_GT(summary.at("memory").get<int>(), 40 * 30 * 8);
  EXPECT_EQ(summary.at("most_memory"), summary.at("memory"));
  EXPECT_EQ(summary.size(), expected.size() + 4) << summary;
}

TEST_F(QrCommand, UsesTheTypeAndMethodAskedFor) {
  put("a.txt", min_matrix(50, 7));
  for (const char* type : {"f32", "f64", "c64", "c128"}) {
    const auto summary = json_of(fmt::format("tegula qr a.txt --type {} --method tsqr --tile 16 --check", type));
    EXPECT_EQ(summary.at("type"), type);
    EXPECT_EQ(summary.at("method"), "tsqr");
    expect_accurate(summary, 2);
  }
}

TEST_F(QrCommand, PermSelectsPivotingWhichFindsTheRank) {
  // Of rank 2, and with columns of such different lengths that any sketch orders them alike.
  put("a.txt", "1.0 1e4 0.0\n2.0 2e4 0.0\n0.0 0.0 100.0\n");
  const auto summary = json_of("tegula qr a.txt --perm p.csv --type c64 --seed 7 --tile 2 --check");
  EXPECT_EQ(summary.at("method"), "pivoted");
  EXPECT_EQ(summary.at("rank"), 2);
  EXPECT_EQ(get("p.csv"), "1\n2\n0\n");
  expect_accurate(summary, 2);
}

TEST_F(QrCommand, AMethodThatDoesNotPivotWritesTheIdentityAsIntegers) {
  put("a.txt", small_matrix);
  EXPECT_EQ(output_of("tegula qr a.txt --method givens --perm p.npy"), "");
  const std::string file = get("p.npy");
  EXPECT_THAT(file, testing::AllOf(testing::HasSubstr("'descr': '<i8'"), testing::HasSubstr("'shape': (2,)")));
  EXPECT_THAT(file, testing::EndsWith(npy<std::int64_t>("<i8", "(2,)", {0, 1}).substr(127)));
}

TEST_F(QrCommand, CheckPassesZeroAndEmptyMatrices) {
  put("zero.mtx", "%%MatrixMarket matrix coordinate real general\n5 3 0\n");
  put("empty.npy", npy<double>("<f8", "(0, 3)", {}));
  expect_accurate(json_of("tegula qr zero.mtx --check"), 2);
  expect_accurate(json_of("tegula qr empty.npy --check"), 2);
  put("wide.npy", npy<double>("<f8", "(0, 2000000000)", {}));
  EXPECT_EQ(json_of("tegula qr wide.npy --r r.npy").at("n"), 2000000000);
}

TEST_F(QrCommand, CheckWorksNearOverflowAndUnderflow) {
  for (const int exponent : {0, 1021, -1015}) {
    // The columns' one-norms overflow at the largest scale, though their lengths do not.
    std::vector<double> entries{3.1, 0.7, -2.9, 3.3, 3.7, -1.9, 1.3, 2.3};
    for (double& entry : entries) entry = std::ldexp(entry, exponent);
    put("a.npy", npy("<f8", "(4, 2)", entries));
    const auto summary = json_of("tegula qr a.npy --check");
    expect_accurate(summary, 2);
    EXPECT_GT(summary.at("residuals").at("reconstruction").get<double>(), 0) << exponent;
  }
}

TEST_F(QrCommand, CheckReportsDigitsLostToSubnormals) {
  put("a.txt", "5e-324\n5e-324\n5e-324\n");
  EXPECT_THAT(output_of("tegula qr a.txt --r r.txt --check"), testing::ContainsRegex("reconstruction .*INACCURATE"));
}

}  // namespace
}  // namespace tegula::test
