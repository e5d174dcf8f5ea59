#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <limits>
#include <locale>
#include <tuple>

#include "tests/tiles/io/support.hpp"

namespace tegula::detail::formats::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::array names{"a.mtx", "a.NPY", "a.csv", "a.tsv", "a.txt"};

/// Appends seven entries at a time, so that calls begin and end anywhere.
template <Scalar T>
void save(const fs::path& path, const Rows<T>& rows, Index cols, bool vector = false) {
  const Index m = std::ssize(rows);
  const auto writer = open_writer<T>(path, m, cols, vector);
  std::vector<T> pending;
  for (Index k = 0; k < m * cols; ++k) {
    pending.push_back(writer->order() == Order::down_columns ? rows[k % m][k / m] : rows[k / cols][k % cols]);
    if (pending.size() < 7) continue;
    writer->append(pending);
    pending.clear();
  }
  writer->append(pending);
  writer->commit();
}

/// Extreme values at first, and then scattered bit patterns.
template <class R>
R awkward_real(std::uint64_t k) {
  using Limits = std::numeric_limits<R>;
  constexpr std::array<R, 6> extremes{
      0, 1, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  if (k < 2 * extremes.size()) return k % 2 == 0 ? extremes.at(k / 2) : -extremes.at(k / 2);
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  const R value = std::bit_cast<R>(static_cast<Bits>(k * 0x9E3779B97F4A7C15U));
  return std::isnan(value) ? 0 : value;
}

template <Scalar T>
Rows<T> awkward_matrix(Index m, Index n) {
  Rows<T> rows(m, std::vector<T>(n));
  std::uint64_t k = 0;
  for (auto& row : rows) {
    for (T& entry : row) {
      entry = awkward_real<Real<T>>(k++);
      if constexpr (is_complex<T>) entry.imag(awkward_real<Real<T>>(k));
    }
  }
  return rows;
}

template <Scalar T>
bool same_bits(const Rows<T>& a, const Rows<T>& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) {
    return std::ranges::equal(std::as_bytes(std::span(x)), std::as_bytes(std::span(y)));
  });
}

template <class T>
class FileRoundTrip : public ScratchFolder {};
using Scalars = testing::Types<float, double, std::complex<float>, Complex>;
TYPED_TEST_SUITE(FileRoundTrip, Scalars, );

TYPED_TEST(FileRoundTrip, KeepsEveryBit) {
  for (const auto& [m, n] : {std::pair<Index, Index>{1, 1}, {13, 1}, {1, 13}, {11, 5}, {2, 20000}}) {
    const auto matrix = awkward_matrix<TypeParam>(m, n);
    for (const char* name : names) {
      save(this->path(name), matrix, n);
      EXPECT_TRUE(same_bits(load<TypeParam>(this->path(name)), matrix)) << name << ", " << m << " x " << n;
    }
  }
}

TYPED_TEST(FileRoundTrip, KeepsTheShapeOfAnEmptyMatrix) {
  for (const auto& [m, n] : {std::pair<Index, Index>{0, 0}, {0, 3}, {3, 0}}) {
    for (const char* name : names) {
      save(this->path(name), Rows<TypeParam>(m), n);
      EXPECT_EQ(inspect(this->path(name)).cols, n) << name;
      EXPECT_EQ(load<TypeParam>(this->path(name)), Rows<TypeParam>(m)) << name;
    }
  }
}

using FileWriters = ScratchFolder;

TEST_F(FileWriters, TextHasTheShortestDigits) {
  save(path("a.csv"), Rows<float>{{0.1F, -2, 1e30F}}, 3);
  EXPECT_EQ(contents(path("a.csv")), "0.1,-2.0,1e+30\n");
  save(path("a.mtx"), Rows<Complex>{{Complex(0.1, -2)}}, 1);
  EXPECT_EQ(contents(path("a.mtx")), "%%MatrixMarket matrix array complex general\n1 1\n0.1 -2\n");
}

TEST_F(FileWriters, ATableIsNeverAmbiguousToTheReader) {
  for (const Rows<double>& matrix : {Rows<double>{{0, 1}, {0.5, 1.5}}, Rows<double>{{-0.0, 5}}}) {
    save(path("a.csv"), matrix, 2);
    EXPECT_EQ(load(path("a.csv")), matrix);
  }
}

TEST_F(FileWriters, AVectorIsOneDimensionalAndAlignedInNpy) {
  save(path("a.npy"), Rows<double>{{1}, {2}, {3}}, 1, true);
  EXPECT_THAT(contents(path("a.npy")), HasSubstr("f8', 'fortran_order': True, 'shape': (3,), }"));
  EXPECT_EQ(fs::file_size(path("a.npy")), 128U + (3 * sizeof(double)));
}

struct GermanDigits : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

TEST_F(FileWriters, TheGlobalLocaleChangesNothing) {
  const Rows<double> matrix(1200, {1234.5});
  for (const char* name : names) {
    save(path(name), matrix, 1);
    const std::string classic = contents(path(name));
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new GermanDigits));
    EXPECT_NO_THROW({
      save(path(name), matrix, 1);
      EXPECT_EQ(load(path(name)), matrix);
    });
    std::locale::global(before);
    EXPECT_EQ(contents(path(name)), classic);
  }
}

TEST_F(FileWriters, AnUnfinishedWriteLeavesTheOldFileAndNothingElse) {
  const fs::path old = file("a.csv", "old");
  {
    const auto writer = open_writer<double>(old, 2, 1, false);
    EXPECT_THROW(writer->append(std::array{1.0, 2.0, 3.0}), InvalidArgument);
    writer->append(std::array{1.0});
    EXPECT_THROW(writer->commit(), InvalidArgument);
  }
  EXPECT_EQ(contents(old), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(FileWriters, RunningOutOfSpaceIsAResourceErrorThatLeavesTheOldFile) {
  const fs::path old = file("a.npy", "old");
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit tight{.rlim_cur = 1000, .rlim_max = before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(save(old, Rows<double>(1000, {1.0}), 1), ResourceError);
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::ignore = std::signal(SIGXFSZ, handler);
  EXPECT_EQ(contents(old), "old");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(FileWriters, ALinkIsFollowedAndPermissionsAreKept) {
  constexpr auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::create_symlink("target", path("link.csv"));
  save(path("link.csv"), Rows<double>{{1.5}}, 1);
  fs::permissions(path("target"), mode);
  save(path("link.csv"), Rows<double>{{2.5}}, 1);
  EXPECT_TRUE(fs::is_symlink(path("link.csv")));
  EXPECT_EQ(contents(path("target")), "2.5\n");
  EXPECT_EQ(fs::status(path("target")).permissions(), mode);
}

using FilePaths = ScratchFolder;

TEST_F(FilePaths, WhatIsNotAMatrixFileIsRefusedByReadersAndWriters) {
  fs::create_directory(path("folder"));
  fs::create_directory(path("folder.csv"));
  fs::create_symlink("loop.csv", path("loop.csv"));
  ASSERT_EQ(::mkfifo(path("pipe.csv").c_str(), S_IRWXU), 0);
  for (const auto& [name, message] : {std::pair{"folder", "directory, not a file"},
                                      {"folder.csv", "directory, not a file"},
                                      {"pipe.csv", "not a regular file"},
                                      {"loop.csv", "loop.csv: cannot"},
                                      {"absent/a.csv", "a.csv: cannot"},
                                      {"a.xlsx", "unknown extension '.xlsx'"},
                                      {"a", "no extension"}}) {
    const fs::path bad = path(name);
    EXPECT_THAT(inspect_error(bad), HasSubstr(message));
    EXPECT_THAT(file_error([&] { open_writer<double>(bad, 1, 1, false); }), HasSubstr(message));
  }
}

TEST_F(FilePaths, AnEmptyFileIsRefusedInEveryFormat) {
  for (const char* name : names) EXPECT_THAT(inspect_error(file(name, "")), HasSubstr("the file is empty"));
}

}  // namespace
}  // namespace tegula::detail::formats::test
