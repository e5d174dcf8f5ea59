// The program under the variables and limits of a batch system.
#include "tests/tools/command_line.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

class OnAHost : public CommandLine {
 protected:
  /// It starts with an OpenBLAS on OpenMP, before Tegula, and dies if it lacks memory. Its file may be named libgomp.
  bool loads_llvms_openmp() { return run("KMP_VERSION=1 tegula --help 2>&1 | grep -q 'LLVM OMP'").status == 0; }
};

TEST_F(OnAHost, InfoSaysHowManyCoresItTookAndWhy) {
  const auto took = [this](const std::string& variables) {
    const auto info = json_of(variables + " tegula info --gpus 0");
    return std::pair(info.at("cpus").get<int>(), info.at("cpus_reason").get<std::string>());
  };
  EXPECT_THAT(took("OMP_NUM_THREADS=1,4"), testing::Pair(1, "OMP_NUM_THREADS"));
  EXPECT_THAT(took("OMP_NUM_THREADS=1 TEGULA_CPUS=3"), testing::Pair(3, "TEGULA_CPUS"));
  // LLVM's OpenMP runtime takes an empty value for a random count, and allocates for that many threads.
  const std::string no_count = loads_llvms_openmp() ? "env -u OMP_NUM_THREADS" : "OMP_NUM_THREADS=";
  EXPECT_EQ(took("OMP_NUM_THREADS=0 TEGULA_CPUS="), took(no_count));
  EXPECT_EQ(took(no_count + " SLURM_CPUS_PER_TASK=1").first, 1);
  expect_failure("TEGULA_CPUS=2x tegula info", 2, "TEGULA_CPUS is '2x'");
  expect_failure("TEGULA_GPUS=-1 tegula info", 2, "TEGULA_GPUS is '-1'");
  expect_failure("TEGULA_GPUS=99 tegula info", 3, "99 GPUs were asked for");

  const auto info = json_of("tegula info");
  EXPECT_EQ(info.at("transport"), "none");
  EXPECT_THAT(info.at("kernels").get<std::string>(), testing::AnyOf("own", "mixed", "blas"));
}

TEST_F(OnAHost, LimitsOnFilesAndAddressSpaceGiveThree) {
  put("a.txt", min_matrix(200, 200));
  expect_failure("ulimit -f 64; tegula qr a.txt --q q.npy", 3, "q.npy: cannot write: File too large");
  expect_failure("ulimit -f 64; tegula qr a.txt >r.txt", 3, "standard output");
  EXPECT_FALSE(exists("q.npy"));
  expect_failure("ulimit -v 4000000; OPENBLAS_NUM_THREADS=1 tegula qr a.txt --cpus 64 --gpus 0", 3, "ulimit -v");
  if (loads_llvms_openmp()) return;
  expect_failure("ulimit -v 180000; OPENBLAS_NUM_THREADS=2 timeout 60 tegula qr a.txt --gpus 0", 3, "ulimit -v");
}

TEST_F(OnAHost, AFullSharedMemoryFolderIsPassedOver) {
  const std::string filling = "unshare -rm sh -c 'mount -t tmpfs -o size=4k none /dev/shm && echo full >/dev/shm/a && ";
  if (run(filling + "true'").status != 0) GTEST_SKIP() << "This user cannot mount.";
  if (loads_llvms_openmp()) GTEST_SKIP() << "LLVM's OpenMP runtime needs /dev/shm itself.";
  EXPECT_THAT(output_of(filling + "tegula info && ls /dev/shm'"), testing::EndsWith("\na\n"));
}

TEST_F(OnAHost, ATraceNeverReplacesAnInput) {
  put("a.txt", min_matrix(3, 3));
  put("b.txt", min_matrix(3, 1));
  expect_failure("tegula qr a.txt --trace ./a.txt", 2, "would replace an input");
  expect_failure("ln -s b.txt link; tegula solve a.txt b.txt --trace link", 2, "would replace an input");
  EXPECT_EQ(get("a.txt") + get("b.txt"), min_matrix(3, 3) + min_matrix(3, 1));
}

TEST_F(OnAHost, RecordsThatWouldDwarfTheEntriesAreRefused) {
  put("empty.npy", npy<double>("<f8", "(1000000000, 0, 0)", {}));
  for (const std::string command : {"eigh", "svd", "qr", "solve empty.npy"})
    expect_failure("tegula " + command + " empty.npy", 2, "empty matrices");
  put("a.mtx", "%%MatrixMarket matrix coordinate real general\n1000 1000 1\n1 1 1.0\n");
  EXPECT_THAT(run("tegula qr a.mtx --tile 1").err, HasSubstr("tiles of 1 x 1 are too small"));
}

}  // namespace
}  // namespace tegula::test
