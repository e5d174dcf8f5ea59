// tegula qr
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"
#include "tools/cli/summary.hpp"

namespace tegula::cli {
namespace {

template <Scalar T>
struct Factors {
  Matrix<T> q;
  Matrix<T> r;
  std::vector<Index> permutation;
  std::optional<Index> rank;
  Report report;
};

/// Forms the factors that are asked for, and times that too. A is given up unless the check needs it.
template <Scalar T>
Factors<T> factor(Matrix<T>& a, const Arguments& args) {
  const QrOptions options{.method = args.qr_method,
                          .tile = args.distribution.tile,
                          .grid = args.distribution.grid,
                          .tf32 = args.tf32,
                          .seed = args.seed};
  const Vectors shape = args.full ? Vectors::full : Vectors::thin;
  const Qr<T> factorization = args.check ? qr(a, options) : qr(std::move(a), options);

  const auto start = std::chrono::steady_clock::now();
  Factors<T> factors{.q = {}, .r = {}, .permutation = {}, .rank = {}, .report = factorization.report()};
  if (args.perm || (args.check && factorization.rows() > 0)) factors.permutation = factorization.permutation();
  if (args.q || args.check) factors.q = factorization.q(shape);
  if (args.r || names_no_factor(args) || args.check) factors.r = factorization.r(shape);
  factors.report.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  if (args.qr_method == QrMethod::pivoted && (args.json || args.check)) factors.rank = factorization.rank();
  return factors;
}

template <Scalar T>
void run_as(const Launch& launch, const Context& context, const Arguments& args) {
  Matrix<T> a = read<T>(context, args.a, args.distribution);
  Summary summary{.routine = "qr", .type = type_of<T>, .rows = a.rows(), .cols = a.cols(), .report = {}};
  auto [q, r, permutation, rank, report] = factor(a, args);
  summary.report = report;
  summary.rank = rank;

  if (args.q) write(q, *args.q);
  if (args.r) write(r, *args.r);
  if (args.perm) write(context, permutation, *args.perm);
  if (names_no_factor(args) && !args.json) print_matrix(launch, r);
  if (args.check) summary.residuals = {reconstruction(std::move(a), permutation, q, std::move(r)), orthogonality(q)};
  print_summary(launch, summary, args.json);
}

}  // namespace

void run_qr(const Launch& launch, const Context& context, const Arguments& args) {
  const FileInfo a = inspect_input(launch, context, args.a);
  if (a.count) return run_on_batch(launch, context, args, a);
  with_type(args.type.value_or(a.type), [&]<Scalar T>() { run_as<T>(launch, context, args); });
}

}  // namespace tegula::cli
