#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "tests/support/dense.hpp"

namespace tegula::test {
namespace {

using testing::HasSubstr;

bool on_last_rank() { return ctx().rank() == ctx().ranks() - 1; }

void expect_usable(const Context& context) {
  const Dense a = noise(Type::f64, 20, 12);
  expect_qr(a, qr(matrix_of<double>(a, small_tiles(), context)));
}

/// Leaves this process little more address space than it has.
class Squeeze {
 public:
  Squeeze() {
    getrlimit(RLIMIT_AS, &before_);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit tight{(pages * static_cast<rlim_t>(getpagesize())) + (32 << 20), before_.rlim_max};
    if (on_last_rank()) setrlimit(RLIMIT_AS, &tight);
  }
  ~Squeeze() { setrlimit(RLIMIT_AS, &before_); }
  Squeeze(const Squeeze&) = delete;
  Squeeze& operator=(const Squeeze&) = delete;
  Squeeze(Squeeze&&) = delete;
  Squeeze& operator=(Squeeze&&) = delete;

 private:
  rlimit before_{};
};

TEST(Failure, OneRanksMemoryCapStopsAllAndLosesNothing) {
  ContextOptions capped = options();
  if (on_last_rank()) capped.host_memory = 60 * 60 * 8 * 3 / 2 / static_cast<std::size_t>(ctx().ranks());
  const Context context = make_context(capped);
  const Dense a = noise(Type::f64, 60, 60);
  {
    const auto matrix = matrix_of<double>(a, small_tiles(5), context);
    const std::string message = thrown<ResourceError>([&] { (void)qr(matrix); });
    EXPECT_THAT(message, HasSubstr("out of memory"));
    EXPECT_EQ(message.ends_with("(on rank " + std::to_string(ctx().ranks() - 1) + ")"), ctx().ranks() > 1);
    EXPECT_EQ(norm(matrix.block(59, 59, 1, 1)), std::abs(a(59, 59)));
  }
  expect_usable(context);
}

TEST(Failure, ARealFailedAllocationStopsAllRanks) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer needs its address space";
#endif
  if (ctx().gpus() > 0) GTEST_SKIP() << "so does CUDA";
  const Distribution first{4096, {1, 1}};
  const Distribution last{4096, {1, 1}, 0, 0, {ctx().ranks() - 1}};
  const auto a = identity<float>(ctx(), 4096, 4096, first);
  {
    const Squeeze squeeze;  // The last rank can neither receive the tile nor make its own.
    EXPECT_THAT(thrown<ResourceError>([&] { (void)redistribute(a, last); }), HasSubstr("out of memory"));
  }
  EXPECT_EQ(norm(a), 64);
  expect_usable(ctx());
}

TEST(Failure, AnAbsurdSizeIsRefusedAtOnce) {
  EXPECT_THAT(thrown<ResourceError>([] { Matrix<double>(ctx(), Index{1} << 40, Index{1} << 40); }), HasSubstr("GB"));
}

TEST(Failure, WhatAGeneratorThrowsReachesAllRanks) {
  const auto entry = [](Index i, Index j) {
    return i == 17 && j == 9 ? throw std::domain_error("no such entry") : 1.0;
  };
  EXPECT_THAT(thrown<Error>([&] { (void)generate<double>(ctx(), 20, 20, entry, small_tiles()); }),
              HasSubstr("no such entry"));
  const auto a = identity<double>(ctx(), 2, 2);
  EXPECT_THAT(thrown<Error>([&] { (void)generate<double>(ctx(), 1, 1, [&](Index, Index) { return norm(a); }); }),
              HasSubstr("from a generator"));
  expect_usable(ctx());
}

TEST(Failure, BadContextOptionsOnOneRankReachAll) {
  const auto with = [](const ContextOptions& bad) { (void)make_context(on_last_rank() ? bad : options()); };
  EXPECT_THAT(thrown<ResourceError>([&] { with({.gpus = 99}); }), HasSubstr("99 GPUs were asked for"));
  EXPECT_THAT(thrown<ResourceError>([&] { with({.gpu_ids = {99}}); }), HasSubstr("GPU 99 was asked for"));
  EXPECT_THAT(thrown<ResourceError>([&] { with({.cpu_ids = {99'999}}); }), HasSubstr("no processor 99999"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { with({.cpus = 0, .gpus = 0}); }), HasSubstr("no GPU to run on"));
  EXPECT_THAT(thrown<InvalidArgument>([&] { with({.cpus = -4}); }), HasSubstr("cpus is -4"));
}

}  // namespace
}  // namespace tegula::test
