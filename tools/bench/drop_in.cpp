// tegula-bench-drop-in: times each routine of the drop-in beside ScaLAPACK's own, on the same arrays, and compares
// their results. With TEGULA_ROUTINES=all it shows where the drop-in's rule should begin to take a routine.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <chrono>
#include <map>

#include "array.hpp"
#include "blas_kernels.hpp"
#include "library.hpp"

namespace bench {
namespace {

struct Settings {
  std::vector<std::string> routines;
  std::vector<int> orders{100, 300, 1000, 2000};
  int columns = 0;
  int block = 32;
  int grid_rows = 1;
  Type type = Type::f64;
  std::string uplo = "L", side = "L", op = "N", op_b = "N";
};

/// The operands of any routine, of one order. C is all that is written.
class Operands {
 public:
  Operands(const Settings& settings, const tg::Distribution& d, int rank, int handle, int order)
      : n(order),
        k(settings.columns > 0 ? settings.columns : order),
        general(settings.type, {n, n}, d, rank),
        definite(general),
        c(general),
        z(general),
        descriptor{1, handle, n, n, settings.block, settings.block, 0, 0, static_cast<int>(c.ld())},
        pivots(static_cast<std::size_t>(n + settings.block)),
        integers(static_cast<std::size_t>((20 * n) + 1000)),
        one(settings.type, Vector{1}),
        tau(settings.type, Vector(static_cast<std::size_t>(n), 1)),
        values(settings.type, n),
        work(settings.type, (4 * c.ld() * (c.cols().size() + settings.block)) + (Index{1000} * n)),
        reals(work) {
    const auto entry = [](Index i, Index j) {
      std::uint64_t bits = (static_cast<std::uint64_t>(i) << 32) + static_cast<std::uint64_t>(j) + 1;
      for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15;
      return Number(static_cast<std::int32_t>(bits >> 32), static_cast<std::int32_t>(bits)) * 0x1p-31;
    };
    general.fill(entry);
    definite.fill([&](Index i, Index j) { return i == j ? 1 : (entry(i, j) + std::conj(entry(j, i))) / (4.0 * n); });
  }

  void reset(bool is_definite) {
    c = is_definite ? definite : general;
    z = general;
    auto next = pivots.begin();
    c.rows().for_each([&](Index i) { *next++ = static_cast<int>(i + 1); });
  }

  int n, k;
  HostArray general, definite, c, z;
  std::array<int, 9> descriptor;
  std::vector<int> pivots, integers;
  Buffer one, tau, values, work, reals;
};

struct Case {
  bool starts_definite;
  std::function<void(const Routine&, Operands&)> call;
  bool has_one_answer = true;
};

// NOLINTNEXTLINE(*-macro-usage): a matrix is four arguments.
#define MATRIX(array) x.array.data(), 1, 1, x.descriptor.data()

std::map<std::string, Case> cases(const Settings& s) {
  const char* const uplo = s.uplo.c_str();
  const char* const side = s.side.c_str();
  const char* const op = s.op.c_str();
  const char* const op_b = s.op_b.c_str();
  const bool complex = is_complex(s.type);
  using R = const Routine&;
  const Case triangle{false, [=](R f, Operands& x) {
                        f.without_info(side, uplo, op, "N", *side == 'L' ? x.n : x.k, *side == 'L' ? x.k : x.n, x.one,
                                       MATRIX(definite), MATRIX(c));
                      }};
  return {
      {"gemm",
       {false,
        [=](R f, Operands& x) {
          f.without_info(op, op_b, x.n, x.k, x.n, x.one, MATRIX(general), MATRIX(definite), x.one, MATRIX(c));
        }}},
      {"symm",
       {false,
        [=](R f, Operands& x) {
          f.without_info(side, uplo, x.n, x.k, x.one, MATRIX(definite), MATRIX(general), x.one, MATRIX(c));
        }}},
      {"syrk",
       {true, [=](R f, Operands& x) { f.without_info(uplo, op, x.n, x.k, x.one, MATRIX(general), x.one, MATRIX(c)); }}},
      {"syr2k",
       {true,
        [=](R f, Operands& x) {
          f.without_info(uplo, op, x.n, x.k, x.one, MATRIX(general), MATRIX(definite), x.one, MATRIX(c));
        }}},
      {"trsm", triangle},
      {"trmm", triangle},
      {"potrf", {true, [=](R f, Operands& x) { f(uplo, x.n, MATRIX(c)); }}},
      {"potrs", {false, [=](R f, Operands& x) { f(uplo, x.n, x.k, MATRIX(definite), MATRIX(c)); }}},
      {"posv", {true, [=](R f, Operands& x) { f(uplo, x.n, x.k, MATRIX(c), MATRIX(z)); }}},
      {"potri", {true, [=](R f, Operands& x) { f(uplo, x.n, MATRIX(c)); }}},
      {"trtri", {true, [=](R f, Operands& x) { f(uplo, "N", x.n, MATRIX(c)); }}},
      {"getrf", {false, [=](R f, Operands& x) { f(x.n, x.k, MATRIX(c), x.pivots.data()); }}},
      {"getrs", {false, [=](R f, Operands& x) { f(op, x.n, x.k, MATRIX(definite), x.pivots.data(), MATRIX(c)); }}},
      {"gesv", {false, [=](R f, Operands& x) { f(x.n, x.k, MATRIX(c), x.pivots.data(), MATRIX(z)); }}},
      {"getri",
       {true,
        [=](R f, Operands& x) {
          f(x.n, MATRIX(c), x.pivots.data(), x.work, x.work.size(), x.integers.data(), std::ssize(x.integers));
        }}},
      {"geqrf", {false, [=](R f, Operands& x) { f(x.n, x.k, MATRIX(c), x.values, x.work, x.work.size()); }}},
      {"gels", {false, [=](R f, Operands& x) { f("N", x.n, x.k, 1, MATRIX(c), MATRIX(z), x.work, x.work.size()); }}},
      {"orgqr", {true, [=](R f, Operands& x) { f(x.n, x.k, x.k, MATRIX(c), x.tau, x.work, x.work.size()); }}},
      {"sygst",
       {true, [=](R f, Operands& x) { f(*side == 'L' ? 1 : 2, uplo, x.n, MATRIX(c), MATRIX(definite), x.values); }}},
      {"syngst",
       {true,
        [=](R f, Operands& x) {
          f(*side == 'L' ? 1 : 2, uplo, x.n, MATRIX(c), MATRIX(definite), x.values, x.work, x.work.size());
        }}},
      {"syevd",
       {false,
        [=](R f, Operands& x) {
          if (complex)
            return f("V", uplo, x.n, MATRIX(c), x.values, MATRIX(z), x.work, x.work.size(), x.reals, x.reals.size(),
                     x.integers.data(), std::ssize(x.integers));
          f("V", uplo, x.n, MATRIX(c), x.values, MATRIX(z), x.work, x.work.size(), x.integers.data(),
            std::ssize(x.integers));
        },
        false}},
      {"syev",
       {false,
        [=](R f, Operands& x) {
          if (complex)
            return f("N", uplo, x.n, MATRIX(c), x.values, MATRIX(z), x.work, x.work.size(), x.reals, x.reals.size());
          f("N", uplo, x.n, MATRIX(c), x.values, MATRIX(z), x.work, x.work.size());
        },
        false}},
      {"gesvd",
       {false,
        [=](R f, Operands& x) {
          if (complex)
            return f("N", "N", x.n, x.k, MATRIX(c), x.values, MATRIX(z), MATRIX(z), x.work, x.work.size(), x.reals);
          f("N", "N", x.n, x.k, MATRIX(c), x.values, MATRIX(z), MATRIX(z), x.work, x.work.size());
        },
        false}}};
}

/// The best of some rounds, for each library. The last cell of the table's line says if their results differ.
std::string compare(const Ranks& ranks, const Case& job, const std::array<Routine, 2>& routines, Operands& x) {
  std::array best{HUGE_VAL, HUGE_VAL};
  std::array<Number, 2> sums{};
  double size = 0;
  double spent = 0;
  for (int round = 0; round < 3 || (round < 100 && spent < 0.5); ++round) {
    for (const std::size_t k : {0, 1}) {
      x.reset(job.starts_definite);
      ranks.barrier();
      const auto start = std::chrono::steady_clock::now();
      job.call(routines.at(k), x);
      const double seconds = ranks.max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      best.at(k) = std::min(best.at(k), seconds);
      spent += seconds;
      if (round > 0) continue;
      x.c.for_each([&](Index i, Index j, Number entry) {
        sums.at(k) += entry * static_cast<double>(1 + ((i + (3 * j)) % 7));
        size += std::norm(entry);
      });
    }
  }
  const double difference = ranks.max(std::abs(sums[0] - sums[1])) / std::sqrt(ranks.sum(size));
  const bool is_single = x.one.type() == Type::f32 || x.one.type() == Type::c64;
  const bool differ = job.has_one_answer && !(difference < (is_single ? 1e-2 : 1e-8));
  return fmt::format("{:.2f} ({:.3g} s){}", best[0] / best[1], best[1], differ ? " differs" : "");
}

void run(const Ranks& ranks, const Settings& settings) {
  const Library scalapack(1);
  const Library drop_in = Library::plug_in("libtegula_scalapack.so").value();  // NOLINT(*-optional-access)
  const tg::Distribution d{settings.block, {settings.grid_rows, ranks.count() / settings.grid_rows}};
  int handle = 0;
  scalapack.routine("blacs_get").without_info(-1, 0, &handle);
  scalapack.routine("blacs_gridinit").without_info(&handle, "R", d.grid.rows, d.grid.cols);
  const auto print = [&](const std::string& text) {
    if (ranks.rank() == 0) fmt::print("{}", text);
  };
  print(fmt::format("| ScaLAPACK's time over the drop-in's | {} |\n|---|", fmt::join(settings.orders, " | ")));
  for (std::size_t k = 0; k < settings.orders.size(); ++k) print("--:|");
  for (const auto& [name, job] : cases(settings)) {
    if (!settings.routines.empty() && std::ranges::count(settings.routines, name) == 0) continue;
    print(fmt::format("\n| {} |", name));
    for (const int order : settings.orders) {
      Operands x(settings, d, ranks.rank(), handle, order);
      const std::array routines{scalapack.routine(fmt::format("p?{}", name), settings.type),
                                drop_in.routine(fmt::format("p?{}", name), settings.type)};
      print(fmt::format(" {} |", compare(ranks, job, routines, x)));
    }
  }
  print("\n");
  scalapack.routine("blacs_gridexit").without_info(handle);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
  bench::insist_on_fast_blas_kernels(argv);
  const bench::Ranks ranks;
  bench::Settings settings;
  CLI::App app("Times the routines of the drop-in beside ScaLAPACK's. Run it under mpirun.");
  app.add_option("routines", settings.routines, "By their real names, such as gemm; all by default");
  app.add_option("--orders", settings.orders)->delimiter(',')->allow_extra_args(false);
  app.add_option("--columns", settings.columns, "Of the result or the factor, if fewer than the order");
  app.add_option("--block", settings.block);
  app.add_option("--grid-rows", settings.grid_rows);
  const std::map<std::string, bench::Type> types{
      {"f32", bench::Type::f32}, {"f64", bench::Type::f64}, {"c64", bench::Type::c64}, {"c128", bench::Type::c128}};
  app.add_option("--type", settings.type)->transform(CLI::CheckedTransformer(types));
  app.add_option("--uplo", settings.uplo);
  app.add_option("--side", settings.side, "For sygst, R stands for the second type");
  app.add_option("--op", settings.op);
  app.add_option("--op-b", settings.op_b);
  CLI11_PARSE(app, argc, argv);
  bench::run(ranks, settings);
}
