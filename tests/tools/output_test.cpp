// What the program prints, apart from the mathematics.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;
using Printing = CommandLine;
using InfoCommand = CommandLine;

TEST_F(Printing, KeepsEveryBitThatAFileDoes) {
  put("a.txt", min_matrix(9, 6));
  const std::string printed = output_of("tegula qr a.txt");
  EXPECT_EQ(numbers(printed), numbers(output_of("tegula qr a.txt --r r.txt && cat r.txt")));
  EXPECT_EQ(std::ranges::count(printed, '\n'), 6);
}

TEST_F(Printing, KeepsTheOrderOfEntriesAcrossBlocks) {
  // Two rows that are each longer than a block, and then more short rows than a block takes.
  for (const auto& [rows, cols] : {std::pair{2, 270000}, std::pair{90, 3000}}) {
    std::vector<double> b(static_cast<std::size_t>(rows) * cols);
    std::iota(b.begin(), b.end(), 1.0);
    put("b.npy", npy("<f8", fmt::format("({}, {})", rows, cols), b));
    std::string identity = fmt::format("%%MatrixMarket matrix coordinate pattern general\n{0} {0} {0}\n", rows);
    for (int i = 1; i <= rows; ++i) identity += fmt::format("{0} {0}\n", i);
    put("a.mtx", identity);
    const std::string printed = output_of("tegula solve a.mtx b.npy");
    EXPECT_TRUE(numbers(printed) == b);
    EXPECT_EQ(std::ranges::count(printed, '\n'), rows);
  }
}

TEST_F(Printing, ShowsOnlyTheCornersOnATerminal) {
  put("a.txt", min_matrix(40, 30));
  const std::string shown = output_of("script --quiet --return --command 'tegula qr a.txt 2>err' /dev/null");
  EXPECT_THAT(shown, HasSubstr("# part of 30 x 30"));
  EXPECT_THAT(shown, HasSubstr("6.32455532033675"));  // The length of the first column.
  EXPECT_EQ(std::ranges::count(shown, '\n'), 22);
}

TEST_F(Printing, HelpAndVersionGoToStdout) {
  EXPECT_THAT(output_of("tegula --help"), HasSubstr("solve"));
  EXPECT_THAT(output_of("tegula qr --help"), HasSubstr("auto|householder|tsqr"));
  EXPECT_THAT(output_of("tegula --version"), testing::ContainsRegex("^tegula [0-9]+\\.[0-9]+"));
}

TEST_F(InfoCommand, ReportsTheBuildAndWhatWasTaken) {
  const auto info = json_of("tegula info --cpus 1 --gpus 0");
  for (const char* part : {"version", "starpu", "blas", "simd"}) EXPECT_TRUE(info.at(part).is_string()) << part;
  for (const char* part : {"mpi", "cuda"}) EXPECT_TRUE(info.contains(part)) << part;
  EXPECT_EQ(info.at("ranks"), 1);
  EXPECT_EQ(info.at("cpus"), 1);
  EXPECT_EQ(info.at("gpus"), 0);
  EXPECT_THAT(output_of("tegula info"), testing::ContainsRegex("ranks +1\n"));
}

TEST_F(InfoCommand, DoesNotStartMpiWithoutALauncher) {
  // Open MPI cannot start with this setting.
  EXPECT_EQ(json_of("OMPI_MCA_pml=none_such tegula info").at("ranks"), 1);
}

}  // namespace
}  // namespace tegula::test
