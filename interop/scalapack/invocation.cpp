#include "interop/scalapack/invocation.hpp"

#include <fmt/format.h>

#include <cctype>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace tegula::scalapack {
namespace {

/// As in LAPACKE. No descriptor has a tenth entry.
constexpr int out_of_resources = -1010;

/// Faults are ordered by the positions of their arguments.
int rank_of(int fault) {
  if (fault == 0) return INT_MAX;
  return fault < 100 ? 100 * fault : fault;
}

int fault_of(int rank) {
  if (rank == INT_MAX) return 0;
  return rank % 100 == 0 ? rank / 100 : rank;
}

void say(const std::string& line) { std::fputs(fmt::format("tegula: {}\n", line).c_str(), stderr); }

}  // namespace

char Invocation::letter(std::string_view choices) {
  const auto given = static_cast<char>(std::toupper(*pointer<unsigned char>()));
  require(choices.find(given) != std::string_view::npos, position());
  return given;
}

Op Invocation::op(std::string_view choices) {
  const char given = letter(choices);
  if (given == 'N') return Op::none;
  return given == 'T' ? Op::transpose : Op::adjoint;
}

Size Invocation::size(std::string_view name) {
  const int value = *pointer<int>();
  require(value >= (is_pblas_ ? 1 : 0), position());
  description_ += fmt::format(" {}={}", name, value);
  return {value, position()};
}

std::optional<Operand> Invocation::matrix_if(bool wanted, Size rows, Size cols) {
  void* const data = pointer<void>();
  const int at = position();
  const int* const row = pointer<int>();
  const int* const col = pointer<int>();
  const int* const entries = pointer<int>();
  if (!wanted) return std::nullopt;
  const Descriptor descriptor(entries);
  const Operand a(request_.scalapack, at, data, Index{*row} - 1, Index{*col} - 1, descriptor, rows, cols);
  if (!grid_) {
    grid_ = a.grid();
    blame(a);
    entries_per_process_ = a.entries() / grid_->rows / grid_->cols;
    description_ +=
        fmt::format(" block={}x{} grid={}x{}", descriptor.block_rows, descriptor.block_cols, grid_->rows, grid_->cols);
  }
  const int fault = a.fault(grid_->handle, is_pblas_);
  require(fault == 0, fault);
  return a;
}

void Invocation::require(bool condition, int position) {
  if (!condition && rank_of(position) < rank_of(fault_)) fault_ = position;
}

// A program may size one workspace for several routines by the answer, so ScaLAPACK's own is the best. Where that has
// overflowed, any will do.
void Invocation::answer_query() const {
  const bool asks = request_.scalapack.routine != nullptr;
  if (asks) request_.call(request_.scalapack.routine, request_.arguments);
  if (asks && *static_cast<const int*>(request_.arguments[read_]) != 0) return;
  for (const Workspace& workspace : workspaces_) {
    if (!asks || workspace.first() < 1 || workspace.first() > INT_MAX) workspace.set_first(1);
  }
}

// ScaLAPACK's workspaces come to a few times the matrix. If it cannot count them, it does not notice a short one.
bool Invocation::can_pass_on() const {
  return request_.scalapack.routine != nullptr && !committed_ &&
         (workspaces_.empty() || entries_per_process_ < INT_MAX / 8);
}

std::optional<int> Invocation::attempt(const BlacsGrid& grid, const std::function<Index(const Context&)>& work) const {
  const auto report = [&](const char* how, const std::exception& error) {
    if (grid.is_first_process()) say(fmt::format("{} {}: {}", request_.routine, how, error.what()));
  };
  try {
    const Context context = grid.context(request_.verbose);
    try {
      return static_cast<int>(work(context));
    } catch (const ResourceError& error) {
      if (!can_pass_on() || dynamic_cast<const lapack::Interrupted*>(&error) != nullptr) throw;
      if (request_.verbose) report("is passed on", error);
      return std::nullopt;
    }
  } catch (const Error& error) {
    report("failed", error);
    if (!is_pblas_) return dynamic_cast<const ResourceError*>(&error) != nullptr ? out_of_resources : -blamed_;
    (void)grid.least(0);                   // The message is out before any process ends the job.
  } catch (const std::exception& error) {  // The other ranks know nothing of it, and would wait for ever.
    say(fmt::format("{} failed: {}", request_.routine, error.what()));
  }
  return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void Invocation::run(const std::function<Index(const Context&)>& work) {
  const auto start = std::chrono::steady_clock::now();
  const BlacsGrid grid = grid_.value();  // NOLINT(*-optional-access): every routine has a matrix.
  const int own = query_ && request_.scalapack.routine != nullptr ? 0 : rank_of(fault_);
  const int least = grid.has_this_process() ? grid.least(own) : own;
  if (least == 0) return answer_query();  // If only some ranks make a query, ScaLAPACK tells all of them so.
  passed_on_ = is_pblas_ && least != INT_MAX;
  if (passed_on_) return;
  int unseen = 0;
  int& info = is_pblas_ ? unseen : *static_cast<int*>(request_.arguments[read_]);
  info = -fault_of(least);
  if (info != 0) return grid.report_argument(request_.routine, -info);
  if (query_) return answer_query();

  const std::optional<int> outcome = attempt(grid, work);
  passed_on_ = !outcome;
  if (!outcome) return;
  info = *outcome;
  for (const Workspace& workspace : workspaces_) {
    if (workspace.length > 0) workspace.set_first(workspace.length);
  }
  if (!grid.is_first_process() || !request_.verbose) return;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  say(fmt::format("{}{}{} {:.3g} s", request_.routine, description_, is_pblas_ ? "" : fmt::format(" info={}", info),
                  time.count()));
}

}  // namespace tegula::scalapack
