// Plans, progress and cancelling in the C interface.
#include <atomic>
#include <csignal>
#include <thread>

#include "tests/interop/c_support.hpp"

namespace tegula::test {
namespace {

TEST(CPlan, CountsAJobAndForecastsItsTime) {
  constexpr double n = 2000;
  constexpr double lu_flops = 2 * n * n * n / 3;
  tegula_options options = tegula_default_options();
  options.tile_rows = options.tile_cols = 100;
  options.grid_rows = options.grid_cols = 2;
  const auto planned = [&](int routine, int type, const char* machine) {
    tegula_cost cost{};
    EXPECT_EQ(tegula_plan(routine, type, 2000, 2000, machine, &options, &cost), TEGULA_OK) << tegula_message();
    return cost;
  };
  const tegula_cost cost = planned(TEGULA_ROUTINE_LU, TEGULA_F64, nullptr);
  EXPECT_STREQ(cost.method, "lu");
  EXPECT_EQ(cost.tile_rows, 100);
  EXPECT_NEAR(cost.flops / lu_flops, 1, 0.25);
  EXPECT_GE(cost.total_memory, 8 * n * n);
  EXPECT_GE(cost.memory, cost.total_memory / 4);
  EXPECT_LT(cost.memory, cost.total_memory / 2);
  EXPECT_GE(cost.bytes_sent, 8 * n * n * 0.9);  // Nearly every tile of L and of U goes to one other rank.
  EXPECT_GT(cost.messages, 0);
  EXPECT_TRUE(std::isnan(cost.seconds));
  EXPECT_NEAR(planned(TEGULA_ROUTINE_CHOLESKY, TEGULA_C128, nullptr).flops / (2 * lu_flops), 1, 0.25);

  // A core of the cluster has 40 GFLOP/s.
  const double on_sixteen = planned(TEGULA_ROUTINE_LU, TEGULA_F64, "cluster").seconds;
  EXPECT_GE(on_sixteen, lu_flops / (64 * 40e9));
  options.cpus = 1;
  const double on_one = planned(TEGULA_ROUTINE_LU, TEGULA_F64, "cluster").seconds;
  EXPECT_GE(on_one, lu_flops / (4 * 40e9));
  EXPECT_GT(on_one, on_sixteen);
  options.rank = 3;
  EXPECT_NEAR(planned(TEGULA_ROUTINE_LU, TEGULA_F64, nullptr).flops / cost.flops, 0.25, 0.05);
}

TEST(CPlan, RefusesWhatItDoesNotKnow) {
  tegula_cost cost{};
  const tegula_options options = by_method(TEGULA_METHOD_TSQR);
  expect_invalid(tegula_plan(99, TEGULA_F64, 9, 9, nullptr, nullptr, &cost), "99, which is no tegula_routine");
  expect_invalid(tegula_plan(TEGULA_ROUTINE_QR, 0, 9, 9, nullptr, nullptr, &cost), "0, which is no tegula_type");
  expect_invalid(tegula_plan(TEGULA_ROUTINE_QR, TEGULA_F64, -9, 9, nullptr, nullptr, &cost), "-9");
  expect_invalid(tegula_plan(TEGULA_ROUTINE_QR, TEGULA_F64, 9, 9, "abacus", nullptr, &cost), "abacus");
  expect_invalid(tegula_plan(TEGULA_ROUTINE_QR, TEGULA_F64, 9, 9, nullptr, &options, &cost), "TEGULA_METHOD_TSQR");
  expect_invalid(tegula_plan(TEGULA_ROUTINE_QR, TEGULA_F64, 9, 9, nullptr, nullptr, nullptr), "the cost is null");
}

class CProgress : public CInterface {
 protected:
  using Listener = std::function<void(const tegula_progress&)>;

  void listen(Listener listener, double seconds = 0) {
    listener_ = std::move(listener);
    const auto forward = [](const tegula_progress* progress, void* user) {
      (*static_cast<Listener*>(user))(*progress);
    };
    EXPECT_EQ(tegula_set_progress(context, forward, &listener_, seconds), TEGULA_OK);
  }

  /// Checks the answer if there is one.
  tegula_status solve() {
    const Dense a = regular(Type::f64, 24);
    const Dense b = noise(Type::f64, 24, 1);
    const CyclicArray<double> matrix(a);
    CyclicArray<double> x(b);
    const tegula_status status = tegula_solve(context, &matrix.array, &x.array, &x.array, nullptr, nullptr);
    if (status == TEGULA_OK) expect_solution(Type::f64, a, b, x.gathered());
    return status;
  }

  /// Has the second rank act at its first report.
  void expect_cancelled_by(const std::function<void()>& act) {
    listen([act, acts = world_rank() == 1](const tegula_progress&) mutable {
      if (std::exchange(acts, false)) act();
    });
    expect_failure(solve(), TEGULA_CANCELLED, "solve: cancelled (on rank 1)");
    EXPECT_EQ(solve(), TEGULA_OK);
  }

 private:
  Listener listener_;
};

TEST_F(CProgress, ReportsOnTheCallingThreadUntilItIsTurnedOff) {
  std::vector<double> seconds;
  double fraction = -1;
  const Listener record = [&, caller = std::this_thread::get_id()](const tegula_progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_STREQ(progress.routine, "solve");
    EXPECT_GE(progress.fraction, std::exchange(fraction, progress.fraction));
    seconds.push_back(progress.seconds);
  };
  listen(record);
  EXPECT_EQ(solve(), TEGULA_OK);
  EXPECT_GT(seconds.size(), 1U);
  EXPECT_TRUE(std::ranges::is_sorted(seconds));
  EXPECT_GT(fraction, 0);
  EXPECT_LT(fraction, 1);

  seconds.clear();
  listen(record, 3600);
  EXPECT_EQ(solve(), TEGULA_OK);
  EXPECT_EQ(tegula_set_progress(context, nullptr, nullptr, 0), TEGULA_OK);
  EXPECT_EQ(solve(), TEGULA_OK);
  EXPECT_THAT(seconds, testing::IsEmpty());
  expect_invalid(tegula_set_progress(context, nullptr, nullptr, NAN), "zero or more");
  expect_invalid(tegula_set_progress(nullptr, nullptr, nullptr, 0), "the context is null");
}

TEST_F(CProgress, RefusesACallFromTheCallbackAndGoesOn) {
  int calls = 0;
  listen([&](const tegula_progress&) {
    ++calls;
    expect_invalid(tegula_qr(context, nullptr, nullptr, nullptr), "from a progress callback");
  });
  EXPECT_EQ(solve(), TEGULA_OK);
  EXPECT_STREQ(tegula_message(), "");
  EXPECT_GT(calls, 0);
}

TEST_F(CProgress, CancelsEveryRankFromTheCallbackAThreadOrASignalHandler) {
  expect_cancelled_by([&] { tegula_cancel(context); });
  expect_cancelled_by([&] { std::thread(tegula_cancel, context).join(); });

  static std::atomic<tegula_context*> interrupted;
  interrupted = context;
  const auto before = std::signal(SIGINT, [](int) { tegula_cancel(interrupted); });
  expect_cancelled_by([] { EXPECT_EQ(std::raise(SIGINT), 0); });
  EXPECT_NE(std::signal(SIGINT, before), SIG_ERR);
}

TEST_F(CProgress, CancelsTheNextCallIfNoneIsRunning) {
  tegula_cancel(on_one_rank(context, nullptr));
  EXPECT_EQ(solve(), TEGULA_CANCELLED);
  EXPECT_EQ(solve(), TEGULA_OK);
}

}  // namespace
}  // namespace tegula::test
