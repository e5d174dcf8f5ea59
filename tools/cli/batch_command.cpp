// Any command, where A is a batch.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/cli/batch_pieces.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/element_type.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/print_matrix.hpp"
#include "tools/cli/residuals.hpp"

namespace tegula::cli {
namespace {

/// A, two more operands, and the values if there are any.
using Operands = std::array<Small, 4>;
using Check = std::function<std::vector<Residual>(const Operands&, double unit)>;

template <Scalar T>
class BatchCommand {
 public:
  BatchCommand(const Launch& launch, const Context& context, const Arguments& args)
      : launch_(launch), context_(context), args_(args), a_(read_batch<T>(context, args.a)) {}

  void run_qr() const {
    const Vectors q = args_.full ? Vectors::full : shape_for(args_.q, args_);
    const auto f = qr(a_, {.q = q, .tile = args_.distribution.tile, .grid = args_.distribution.grid});
    if (args_.q) write(f.q(), *args_.q);
    if (args_.r) write(f.r(), *args_.r);
    if (names_no_factor(args_) && !args_.json) print_matrix(launch_, piled(f.r()));
    finish(summary_of("qr", f), f, f.q(), f.r(),
           [](const Operands& o, double unit) { return qr_residuals(o[0], o[1], o[2], unit); });
  }

  /// A B of two dimensions has a vector in each row, and then so has X.
  void run_solve(bool of_vectors) const {
    const Batch<T> b = of_vectors ? Batch<T>(context_, a_.count(), a_.rows(), 1) : read_batch<T>(context_, args_.b);
    if (of_vectors) copy(read<T>(context_, args_.b), b.entries(), Op::transpose);
    const auto s = solve(a_, b, solve_options(args_));
    if (of_vectors) {
      put_rows(s.x().entries(), args_.x, true);
    } else if (args_.x) {
      write(s.x(), *args_.x);
    } else if (!args_.json) {
      print_matrix(launch_, piled(s.x()));
    }
    Summary summary = summary_of("solve", s);
    summary.error_bound = worst_of(s.error_bounds(), s);
    summary.backward_error = worst_of(s.backward_errors(), s);
    finish(summary, s, b, s.x(),
           [](const Operands& o, double unit) { return solve_residuals(o[0], o[1], o[2], unit); });
  }

  void run_eigh() const {
    const EighOptions options = eigh_options(args_);
    const auto e = eigh(a_, options);
    const auto* const subset = std::get_if<IndexRange>(&options.subset);
    if (args_.vectors) write(e.vectors(), *args_.vectors);
    put_rows(columns_of(e, subset != nullptr ? subset->end - subset->begin : a_.rows()), args_.values, !args_.vectors);
    const auto check = [&](const Operands& o, double unit) {
      return eigh_residuals(o[0], options.uplo, o[3], o[1], unit);
    };
    finish(summary_of("eigh", e), e, e.vectors(), e.vectors(), check, &e);
  }

  void run_svd() const {
    const auto d = svd(a_, svd_options(args_));
    if (args_.u) write(d.u(), *args_.u);
    if (args_.vh) write(d.vh(), *args_.vh);
    put_rows(columns_of(d, args_.largest.value_or(std::min(a_.rows(), a_.cols()))), args_.values,
             !args_.u && !args_.vh);
    const auto check = [](const Operands& o, double unit) { return svd_residuals(o[0], o[3], o[1], o[2], unit); };
    finish(summary_of("svd", d), d, d.u(), d.vh(), check, &d);
  }

 private:
  [[nodiscard]] View<const Real<T>> columns_of(const BatchValues<T>& result, Index each) const {
    return view(context_, result.values().data(), each, a_.count());
  }

  /// Gives each matrix a row, in the file if it is named, or else on stdout if this is the main result.
  template <class E>
  void put_rows(const View<E>& columns, const Output& file, bool is_main) const {
    if (!file && (!is_main || args_.json)) return;
    Matrix<std::remove_const_t<E>> rows(context_, columns.cols(), columns.rows());
    tegula::copy(columns, rows.view(), Op::transpose);
    file ? write(rows, *file) : print_matrix(launch_, rows);
  }

  /// The worst of each kind among the matrices that did not fail. Only rank 0 is sure to get any.
  std::vector<Residual> worst_residuals(const BatchInfo& info, const Batch<T>& x, const Batch<T>& y, const Check& check,
                                        const BatchValues<T>* values) const {
    const Index ranks = context_.ranks();
    const Index each = std::min(piece_size(a_), (a_.count() + ranks - 1) / ranks);
    std::vector<Residual> worst;
    // Rank 0 starts with a matrix that did not fail, and so learns the names of the ratios.
    const auto good = std::ranges::find(info.statuses(), Status::ok);
    for (Index first = good - info.statuses().begin(); first < a_.count(); first += each * ranks) {
      const auto piece = [&](const Batch<T>& batch) {
        return small_matrices(batch.slice(first, std::min(each * ranks, a_.count() - first)), each);
      };
      const std::array pieces{piece(a_), piece(x), piece(y)};
      for (Index k = 0, member = first + (each * context_.rank()); k < std::ssize(pieces[0]); ++k, ++member) {
        if (info.statuses()[member] != Status::ok) continue;
        const auto own = values != nullptr ? values->values(member) : std::span<const Real<T>>();
        const Small column{std::ssize(own), 1, {own.begin(), own.end()}};
        const auto found =
            check({pieces[0][k], pieces[1][k], pieces[2][k], column}, rounding<T>(std::max(a_.rows(), a_.cols())));
        if (worst.empty()) worst = found;
        for (std::size_t r = 0; r < found.size(); ++r) worst[r].ratio = std::max(worst[r].ratio, found[r].ratio);
      }
    }
    std::vector<double> ratios(launch_.gather(static_cast<int>(worst.size())).front());
    // MPI does not say what the largest of some numbers and NaN is.
    for (std::size_t r = 0; r < worst.size(); ++r) ratios[r] = std::isnan(worst[r].ratio) ? HUGE_VAL : worst[r].ratio;
    keep_largest(context_, ratios);
    for (std::size_t r = 0; r < worst.size(); ++r) worst[r].ratio = ratios[r];
    return worst;
  }

  [[nodiscard]] Summary summary_of(std::string_view routine, const BatchInfo& info) const {
    return {routine, type_of<T>, a_.rows(), a_.cols(), info.report()};
  }

  /// Among the matrices that did not fail, if there are any.
  static std::optional<double> worst_of(const std::vector<Real<T>>& errors, const BatchInfo& info) {
    std::optional<double> worst;
    for (std::size_t k = 0; k < errors.size(); ++k) {
      if (info.statuses()[k] == Status::ok) worst = std::max<double>(worst.value_or(0), errors[k]);
    }
    return worst;
  }

  void finish(Summary summary, const BatchInfo& info, const Batch<T>& x, const Batch<T>& y, const Check& check,
              const BatchValues<T>* values = nullptr) const {
    summary.batch = info;
    if (args_.check) summary.residuals = worst_residuals(info, x, y, check, values);
    print_summary(launch_, summary, args_.json);
    launch_.flush();
    expect_no_failures(info);
  }

  const Launch& launch_;
  const Context& context_;
  const Arguments& args_;
  Batch<T> a_;
};

/// Says so before any work is done. The library refuses the rest.
void refuse_misfits(const Arguments& args, const FileInfo& a, const FileInfo& b) {
  const bool solves = args.command == Command::solve;
  if (!args.start.empty() || args.tolerance) throw InvalidArgument("--start and --tolerance are not for a batch");
  if (!solves && is_generalized(args)) throw InvalidArgument("--b is not for a batch");
  if (args.perm || (args.qr_method != QrMethod::automatic && args.qr_method != QrMethod::householder))
    throw InvalidArgument("the method of a batch is auto or householder, without --perm");
  for (const Output& file : {args.q, args.r, args.vectors, args.u, args.vh, b.count ? args.x : Output()}) {
    if (file && !is_npy(*file)) throw FileError(fmt::format("{}: only .npy can hold a batch", file->string()));
  }
  if (solves && (b.count.value_or(b.rows) != a.count || (b.count ? b.rows : b.cols) != a.rows)) {
    throw InvalidArgument(
        fmt::format("{0} must be {1} x {2} x k, or {1} x {2} with a vector in each row, to go with {3}",
                    args.b.string(), a.count.value_or(0), a.rows, args.a.string()));
  }
}

}  // namespace

void run_on_batch(const Launch& launch, const Context& context, const Arguments& args, const FileInfo& a) {
  const FileInfo b = args.command == Command::solve ? inspect_input(launch, context, args.b) : a;
  refuse_misfits(args, a, b);
  with_type(args.type.value_or(common_type(a.type, b.type)), [&]<Scalar T>() {
    const BatchCommand<T> command(launch, context, args);
    if (args.command == Command::qr) command.run_qr();
    if (args.command == Command::solve) command.run_solve(!b.count);
    if (args.command == Command::eigh) command.run_eigh();
    if (args.command == Command::svd) command.run_svd();
  });
}

}  // namespace tegula::cli
