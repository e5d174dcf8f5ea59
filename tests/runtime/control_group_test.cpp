#include "runtime/context/control_group.hpp"

#include <fstream>

#include "tests/support/setup.hpp"

namespace tegula::test {
namespace {

/// A group whose files are given by their paths under the mount.
detail::ControlGroup group_of(const std::string& membership,
                              const std::vector<std::pair<std::string, std::string>>& files) {
  const auto mount = scratch_folder() / testing::UnitTest::GetInstance()->current_test_info()->name();
  std::filesystem::create_directories(mount);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((mount / name).parent_path());
    std::ofstream(mount / name) << text << '\n';
  }
  std::ofstream(mount / "membership") << membership;
  return {mount / "membership", mount};
}

TEST(ControlGroup, InVersionTwoTheTightestLimitAboveCounts) {
  const auto group =
      group_of("0::/job/step/task\n", {{"job/memory.max", "1000"},
                                       {"job/memory.current", "700"},
                                       {"job/memory.stat", "anon 400\nactive_file 100\ninactive_file 200"},
                                       {"job/cpu.max", "250000 100000"},
                                       {"job/step/memory.max", "2000"},
                                       {"job/step/cpu.max", "max 100000"},
                                       {"job/step/task/memory.max", "max"}});
  EXPECT_EQ(group.cpus(), 2.5);
  EXPECT_EQ(group.memory(), 1000);
  EXPECT_EQ(group.available_memory(), 600);
  EXPECT_NE(group.memory_id(), 0);
}

TEST(ControlGroup, InVersionOneAContainerSeesItsOwnGroupAsTheRoot) {
  const auto group = group_of("5:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n1:name=systemd:/docker/ab\n",
                              {{"memory/memory.limit_in_bytes", "1000"},
                               {"memory/memory.usage_in_bytes", "700"},
                               {"memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200"},
                               {"cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                               {"cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(group.cpus(), 0.5);
  EXPECT_EQ(group.memory(), 1000);
  EXPECT_EQ(group.available_memory(), 500);
}

TEST(ControlGroup, MayHaveNoLimits) {
  const auto group = group_of("5:memory:/\n3:cpu:/\n", {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                                                        {"cpu/cpu.cfs_quota_us", "-1"},
                                                        {"cpu/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(group.cpus(), std::nullopt);
  EXPECT_EQ(group.memory(), SIZE_MAX);
  EXPECT_EQ(group.available_memory(), SIZE_MAX);
}

}  // namespace
}  // namespace tegula::test
