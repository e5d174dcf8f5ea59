// What a host does to its process. Each test runs in a new one, in which Tegula has not started.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <omp.h>
#include <sched.h>
#include <starpu.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cfenv>
#include <csignal>
#include <fstream>
#include <iostream>
#include <mutex>
#include <set>
#include <thread>

#include <tegula/tegula.h>
#include <tegula/tegula.hpp>

#include "runtime/context/environment.hpp"

namespace tegula {
namespace {

/// GoogleTest prints nothing in a child.
int status_of(const std::function<void()>& body) {
  constexpr unsigned patience_seconds = 120;
  alarm(patience_seconds);
  body();
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int k = 0; k < result.total_part_count(); ++k) std::cerr << result.GetTestPartResult(k);
  return result.Failed() ? 1 : 0;
}

void in_new_process(const std::vector<detail::ScopedEnvironment::Setting>& settings,
                    const std::function<void()>& body) {
  const detail::ScopedEnvironment scope(settings);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(status_of(body)), testing::ExitedWithCode(0), "");
}

void in_forked_child(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child == 0) std::exit(status_of(body));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

/// Large enough for the workers.
void expect_solved(const Matrix<double>& a) {
  const std::vector<double> x = gather(solve(a, a.block(0, 7, a.rows(), 1)).x());
  for (std::size_t k = 0; k < x.size(); ++k) ASSERT_NEAR(x[k], k == 7 ? 1 : 0, 1e-12);
}

Matrix<double> large(const Context& context) { return random<double>(context, 600, 600, 1); }

/// Runs `look` in tasks, one at a time, until each worker has had some.
void on_each_worker(const Context& context, const std::function<void()>& look) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto entry = [&](Index, Index) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    look();
    return 0.0;
  };
  while (std::ssize(seen) < context.cpus()) (void)generate<double>(context, 8, 8, entry, {1});
}

/// A figure of /proc/self/status, in bytes.
std::size_t own_memory(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::size_t kib = 0;
  for (std::string word; status >> word && word != name + ":";) {
  }
  status >> kib;
  return kib * 1024;
}

TEST(Process, AForkedChildComputesWithOldAndNewObjects) {
  in_new_process({}, [] {
    const Context context({.gpus = 0});
    std::optional a = large(context);
    const Lu<double> f = lu(*a);
    in_forked_child([&] {
      expect_solved(*a);
      EXPECT_NEAR(norm(f.solve(*a)), std::sqrt(600.0), 1e-9);
      a.reset();
      EXPECT_EQ(Context().cpus(), 1);
      EXPECT_THROW(Context({.gpus = 1}), ResourceError);
      in_forked_child([] { expect_solved(large(Context())); });
      EXPECT_NEAR(norm(eigh(large(context)).vectors()), std::sqrt(600.0), 1e-9);
    });
    expect_solved(*a);
  });
}

TEST(Process, AChildMayBeForkedWhileAnotherThreadIsInACall) {
  in_new_process({}, [] {
    const std::jthread busy([](const std::stop_token& stop) {
      while (!stop.stop_requested()) (void)qr(random<double>(Context({.gpus = 0}), 64, 64, 1, {8}));
    });
    expect_solved(large(Context({.gpus = 0})));
    for (int round = 0; round < 10; ++round) in_forked_child([] { expect_solved(large(Context())); });
  });
}

TEST(Process, AChildMayUseFactorsThatAnotherThreadIsExamining) {
  in_new_process({}, [] {
    const auto a = large(Context({.gpus = 0}));
    for (int round = 0; round < 10; ++round) {
      const Lu<double> f = lu(a);
      const std::jthread busy([&] { (void)f.rcond(); });
      std::this_thread::sleep_for(std::chrono::microseconds(100 * round));
      in_forked_child([&] { EXPECT_GT(f.rcond(), 1e-8); });
    }
  });
}

TEST(Process, APlugInMayComputeWhileItIsLoadedAndUnloaded) {
  in_new_process({{"OMP_PROC_BIND", "false"}}, [] {
    void* const plugin = dlopen(TEGULA_PLUGIN, RTLD_NOW);
    ASSERT_NE(plugin, nullptr) << dlerror();
    EXPECT_EQ(*static_cast<const double*>(dlsym(plugin, "norm_at_load")), 1);
    EXPECT_EQ(dlclose(plugin), 0);
  });
}

TEST(Process, TakesAllOfOpenMpsPlaces) {
  in_new_process({{"OMP_PROC_BIND", "true"}, {"OMP_PLACES", "cores"}}, [] {
    const Context context({.gpus = 0});
    if (context.cpus_reason().find("quota") != std::string::npos) return;
    ASSERT_EQ(context.cpus(), omp_get_num_places());
    std::set<int> processors;
    on_each_worker(context, [&] { processors.insert(sched_getcpu()); });
    EXPECT_EQ(std::ssize(processors), context.cpus());
  });
}

TEST(Process, WorkersHaveTheirOwnRoundingAndNoSignals) {
  in_new_process({}, [] {
    std::fesetround(FE_UPWARD);
    const Context context({.gpus = 0});
    on_each_worker(context, [] {
      sigset_t blocked;
      pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
      for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGALRM, SIGCHLD}) EXPECT_EQ(sigismember(&blocked, signal), 1);
      EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    });
    const auto rounding = [](Index, Index) { return std::fegetround(); };
    EXPECT_EQ(gather(generate<double>(context, 1, 1, rounding)).at(0), FE_TONEAREST);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
  });
}

TEST(Process, AHostsRoundingChangesNoDeterminant) {
  in_new_process({}, [] {
    const Lu<double> f = lu(random<double>(Context({.gpus = 0}), 50, 50, 1));
    const double nearest = f.log_determinant().log_modulus;
    std::fesetround(FE_UPWARD);
    EXPECT_EQ(f.log_determinant().log_modulus, nearest);
  });
}

TEST(Process, AHostsTrapsDoNotFire) {
  in_new_process({}, [] {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);  // As `gfortran -ffpe-trap` does.
    const Context context({.gpus = 0});
    EXPECT_THROW(Context({.progress_seconds = NAN}), InvalidArgument);
    for (const Index n : {20, 600}) {
      const Matrix<double> zero(context, n, n);
      EXPECT_THROW((void)solve(zero, zero), Singular);
      const auto huge = generate<double>(context, n, n, [](Index, Index) { return 1e200; });
      EXPECT_THROW((void)multiply(huge, huge), NumericalError);
    }
  });
}

TEST(Process, AStaticDestructorMayMakeAContext) {
  in_new_process({}, [] {
    const auto last = [] {
      tegula_context* context = nullptr;
      const bool refused = tegula_create(&context, -5, 0) == TEGULA_INVALID_ARGUMENT;
      const bool named = std::string_view(tegula_message()).ends_with("cpus is -5");
      if (!refused || !named || norm(identity<double>(Context({.gpus = 0}), 900, 900), Norm::one) != 1) std::_Exit(1);
    };
    ASSERT_EQ(std::atexit(last), 0);  // It runs after the destructors of all statics that are made later.
    tegula_create(nullptr, 1, 0);
    expect_solved(large(Context({.gpus = 0})));
  });
}

TEST(Process, AHostMayStartAStarPuOfItsOwn) {
  if (dlsym(RTLD_DEFAULT, "starpu_init") != nullptr) GTEST_SKIP() << "Tegula was built against a shared StarPU";
  in_new_process({{"STARPU_HOME", testing::TempDir()}, {"STARPU_SILENT", "1"}}, [] {
    const auto a = large(Context({.gpus = 0}));
    starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.ncpus = 1;
    ASSERT_EQ(starpu_init(&conf), 0);
    expect_solved(a);
    starpu_shutdown();
    expect_solved(a);
  });
}

TEST(Process, ALimitOnTheAddressSpaceGivesAnErrorOrTheAnswer) {
  in_new_process({}, [] {
    int refusals = 0;
    for (std::size_t room = std::size_t{32} << 20;; room += room / 8) {
      const rlimit limit{own_memory("VmSize") + room, RLIM_INFINITY};
      ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
      try {
        const Context context({.cpus = 2, .gpus = 0});
        EXPECT_THROW(Matrix<double>(context, 20'000, 20'000), ResourceError);
        expect_solved(large(context));
        break;
      } catch (const ResourceError& error) {
        EXPECT_NE(std::string_view(error.what()).find("out of memory"), std::string_view::npos) << error.what();
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 0);
  });
}

TEST(Process, AWritePastTheLimitOnFilesIsAnError) {
  in_new_process({}, [] {
    const auto a = large(Context({.gpus = 0}));
    const rlimit limit{100'000, 100'000};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    EXPECT_THROW(write(a, testing::TempDir() + "tegula-too-large.npy"), ResourceError);
  });
}

TEST(Process, WithoutAGpuNoCudaLibraryIsLoaded) {
  in_new_process({}, [] {
    const Context context;
    if (context.gpus() > 0 || dlsym(RTLD_DEFAULT, "starpu_init") != nullptr) return;  // A shared StarPU brings them.
    expect_solved(large(context));
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
      for (const char* library : {"libcudart", "libcublas", "libcusolver", "libcusparse"})
        EXPECT_EQ(line.find(library), std::string::npos) << line;
    }
  });
}

}  // namespace
}  // namespace tegula
