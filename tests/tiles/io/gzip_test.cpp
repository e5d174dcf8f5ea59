#include <zlib.h>

#include "tests/tiles/io/support.hpp"
#include "tiles/io/limits.hpp"
#include "tiles/io/npy/header.hpp"
#include "tiles/io/output_file.hpp"

namespace tegula::detail::formats::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t gzip_trailer_bytes = 8;

class Gzip : public ScratchFolder {
 protected:
  /// `mode` ends in the level of compression.
  [[nodiscard]] std::string gzip(std::string_view bytes, const char* mode = "wb9") const {
    gzFile out = ::gzopen(path("packed").c_str(), mode);
    EXPECT_EQ(::gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size())), std::ssize(bytes));
    EXPECT_EQ(::gzclose(out), Z_OK);
    return contents(path("packed"));
  }

  /// A name and contents in each format, for the matrix [2 -1; 0 3].
  static std::vector<std::pair<std::string, std::string>> samples() {
    const std::vector<double> entries{2, 0, -1, 3};
    const std::string data(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(double));
    return {{"a.mtx.gz", "%%MatrixMarket matrix array real general\n2 2\n2\n0\n-1\n3\n"},
            {"a.CSV.GZ", "x,y\n2,-1\n0,3\n"},
            {"a.npy.gz", format_npy_header({.rows = 2, .cols = 2, .notes = {}}) + data}};
  }
};

TEST_F(Gzip, EveryFormatIsReadCompressed) {
  for (const auto& [name, bytes] : samples()) {
    EXPECT_EQ(load(file(name, gzip(bytes))), (Rows<double>{{2, -1}, {0, 3}})) << name;
  }
}

TEST_F(Gzip, TheContentsDecideWhetherAFileIsCompressed) {
  EXPECT_EQ(load(file("plain.txt.gz", "1 2\n")), (Rows<double>{{1, 2}}));
  EXPECT_EQ(load(file("packed.txt", gzip("1 2\n"))), (Rows<double>{{1, 2}}));
}

TEST_F(Gzip, ConcatenatedMembersAreOneFile) {
  EXPECT_EQ(load(file("a.txt.gz", gzip("1 2\n3") + gzip("0 4\n"))), (Rows<double>{{1, 2}, {30, 4}}));
}

TEST_F(Gzip, AHeaderIsHeldToTheSizeOfTheContents) {
  std::string ones;
  for (std::size_t k = 0; k < buffer_bytes; ++k) ones += "1\n";
  const std::string header = "%%MatrixMarket matrix array real general\n" + std::to_string(buffer_bytes);
  EXPECT_EQ(load(file("a.mtx.gz", gzip(header + " 1\n" + ones))), Rows<double>(buffer_bytes, {1}));
  EXPECT_THAT(inspect_error(file("a.mtx.gz", gzip(header + " 2\n" + ones))), HasSubstr("promises"));

  const std::string npy = samples().back().second;
  EXPECT_THAT(inspect_error(file("a.npy.gz", gzip(npy.substr(0, npy.size() - 1)))), HasSubstr("only 31 follow"));
  EXPECT_THAT(inspect(file("a.npy.gz", gzip(npy + "abc"))).notes, ElementsAre(HasSubstr("3 bytes after")));
  EXPECT_THAT(inspect_error(file("a.csv.gz", gzip(""))), HasSubstr("the file is empty"));
}

TEST_F(Gzip, InspectionRefusesAFileCutShortAnywhere) {
  for (const auto& [name, bytes] : samples()) {
    const std::string whole = gzip(bytes);
    for (std::size_t size = 2; size < whole.size(); ++size) {
      EXPECT_THAT(inspect_error(file(name, whole.substr(0, size))), HasSubstr(name + ": the gzip data is truncated"));
    }
  }
}

TEST_F(Gzip, ACutJustWhereABufferEndsIsNoticed) {
  const std::string whole = gzip("1\n" + std::string(buffer_bytes - 2, '\n'), "wb0");
  for (std::size_t cut = gzip_trailer_bytes; cut < 2 * gzip_trailer_bytes; ++cut) {
    EXPECT_THAT(inspect_error(file("a.txt.gz", whole.substr(0, whole.size() - cut))), HasSubstr("truncated")) << cut;
  }
}

TEST_F(Gzip, CorruptDataIsNamedAsSuchWhereverItLies) {
  for (const auto& [name, bytes] : samples()) {
    const std::string whole = gzip(bytes, "wb0");
    const std::size_t start = whole.find(bytes);
    ASSERT_NE(start, std::string::npos);
    for (std::size_t at = start; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] ^= 1;
      EXPECT_THAT(inspect_error(file(name, damaged)), HasSubstr(name + ": the gzip data is corrupt (incorrect"));
    }
  }
}

TEST_F(Gzip, TheNameMustStillGiveAFormat) {
  EXPECT_THAT(inspect_error(file("a.gz", gzip("1\n"))), HasSubstr("no extension before .gz"));
  EXPECT_THAT(inspect_error(file("a.xlsx.gz", gzip("1\n"))), HasSubstr("unknown extension '.xlsx' before .gz"));
}

TEST_F(Gzip, NothingIsWrittenUnderACompressedName) {
  const auto refused = HasSubstr("read but not written");
  EXPECT_THAT(file_error([&] { open_writer<double>(path("a.mtx.gz"), 1, 1, false); }), refused);
  EXPECT_THAT(file_error([&] { open_batch_writer<double>(path("a.npy.GZ"), 1, 1, 1); }), refused);
  EXPECT_THAT(file_error([&] { write_indices({}, path("a.csv.gz")); }), refused);
  EXPECT_THAT(file_error([&] { const OutputFile trace(path("trace.json.gz")); }), refused);
  EXPECT_EQ(files_in_folder(), 0);
}

}  // namespace
}  // namespace tegula::detail::formats::test
