#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

class Failure : public CommandLine {
 protected:
  void SetUp() override {
    CommandLine::SetUp();
    put("a.txt", min_matrix(3, 3));
    put("b.txt", min_matrix(3, 1));
  }
};

TEST_F(Failure, ASingularMatrixGivesOneAndLeavesTheOutputAlone) {
  put("singular.txt", "1.0 2.0 3.0\n4.0 5.0 6.0\n7.0 8.0 9.0\n");
  put("x.txt", "before");
  expect_failure("tegula solve singular.txt b.txt -o x.txt --json", 1, "pivoted");
  EXPECT_EQ(get("x.txt"), "before");
}

TEST_F(Failure, CholeskyOfAnIndefiniteMatrixGivesOne) {
  put("indefinite.txt", "1.0 2.0 0.0\n2.0 1.0 0.0\n0.0 0.0 1.0\n");
  expect_failure("tegula solve indefinite.txt b.txt --method cholesky", 1, "positive definite");
  expect_failure("tegula eigh a.txt --b indefinite.txt", 1, "positive definite");
}

TEST_F(Failure, BadUsageGivesTwoAndNamesTheWord) {
  expect_failure("tegula", 2, "qr, solve, eigh, svd, polar, function, pivoted-cholesky, plan or info");
  expect_failure("tegula factor", 2, "factor");
  expect_failure("tegula solve a.txt", 2, "B is required");
  expect_failure("tegula qr a.txt --fast", 2, "--fast");
  expect_failure("tegula qr a.txt --method best", 2, "auto|householder|tsqr|givens|pivoted");
  expect_failure("tegula solve a.txt b.txt --method givens", 2, "auto|lu|cholesky|ldl|qr|pivoted|svd|mixed");
  expect_failure("tegula solve a.txt b.txt --rank-tolerance 1", 2, "--rank-tolerance");
  expect_failure("tegula solve a.txt b.txt --rank-tolerance nan", 2, "--rank-tolerance");
  expect_failure("tegula qr a.txt --seed=-1", 2, "--seed");
  expect_failure("tegula qr a.txt --seed 1", 2, "--seed is only for the method pivoted");
  expect_failure("tegula qr a.txt --type f16", 2, "f32|f64|c64|c128");
  expect_failure("tegula qr a.txt --tile 0", 2, "--tile");
  expect_failure("tegula qr a.txt --tile 99999999999999999999", 2, "--tile");
  expect_failure("tegula qr a.txt --cpus=-1", 2, "--cpus");
  expect_failure("tegula qr a.txt --grid 2x", 2, "PxQ");
  expect_failure("tegula qr a.txt --r ''", 2, "a file name");
  expect_failure("tegula eigh a.txt --index 2:1", 2, "I <= J");
  expect_failure("tegula eigh a.txt --range nan:1", 2, "LO:HI");
  expect_failure("tegula eigh a.txt --index 0:1 --range 0:1", 2, "excludes");
  expect_failure("tegula svd a.txt --largest 1 --full", 2, "excludes");
}

TEST_F(Failure, AGridOfMoreRanksThanThereAreGivesTwo) { expect_failure("tegula qr a.txt --grid 2x2", 2, "grid"); }

TEST_F(Failure, BadInputGivesTwoAndNamesThePlace) {
  put("ragged.csv", "1.0,2.0\n3.0,4.0\n5.0\n");
  put("nan.txt", "1.0 2.0\n3.0 nan\n");
  put("short.txt", min_matrix(2, 1));
  put("complex.mtx", "%%MatrixMarket matrix array complex general\n1 1\n1 2\n");
  expect_failure("tegula qr missing.mtx", 2, "missing.mtx");
  expect_failure("tegula qr ragged.csv", 2, "line 3");
  expect_failure("tegula qr nan.txt", 2, "NaN");
  expect_failure("tegula solve a.txt short.txt", 2, "a.txt is 3 x 3 and short.txt is 2 x 1");
  expect_failure("tegula eigh short.txt", 2, "square, but short.txt is 2 x 1");
  expect_failure("tegula eigh a.txt --b b.txt", 2, "b.txt is 3 x 1");
  expect_failure("tegula qr complex.mtx --type f64", 2, "complex");
}

TEST_F(Failure, ABadOutputIsRefusedBeforeTheInputIsOpened) {
  expect_failure("tegula qr missing.mtx --r r.xls", 2, "r.xls: unknown extension");
  expect_failure("tegula qr missing.mtx --r r.mtx.gz", 2, "r.mtx.gz: compressed files are read but not written");
  expect_failure("tegula qr missing.mtx --r nowhere/r.npy", 2, "nowhere/r.npy: cannot create");
  expect_failure("tegula qr missing.mtx --r a.txt/r.npy", 2, "a.txt/r.npy: cannot create");
  expect_failure("mkdir x.npy; tegula solve missing.mtx b.txt -o x.npy", 2, "x.npy: this is a directory");
  expect_failure("tegula qr missing.mtx --q same.npy --perm ./same.npy", 2, "named for two results");
}

TEST_F(Failure, OneBadOutputKeepsTheOtherFromBeingWritten) {
  expect_failure("tegula qr a.txt --q q.npy --r r", 2, "extension");
  EXPECT_FALSE(exists("q.npy"));
}

TEST_F(Failure, AMatrixLargerThanMemoryGivesThree) {
  put("huge.mtx", "%%MatrixMarket matrix coordinate real general\n10000000 10000000 1\n1 1 1.0\n");
  expect_failure("tegula qr huge.mtx", 3, "memory");
}

TEST_F(Failure, AFullStdoutGivesThree) { expect_failure("tegula qr a.txt >/dev/full", 3, "standard output"); }

}  // namespace
}  // namespace tegula::test
