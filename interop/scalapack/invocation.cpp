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

Size Invocation::size(std::string_view name) {
  const int value = *pointer<int>();
  require(value >= 0, position());
  description_ += fmt::format(" {}={}", name, value);
  return {value, position()};
}

std::optional<Operand> Invocation::matrix_if(bool wanted, Size rows, Size cols) {
  void* const data = pointer<void>();
  const int at = position();
  const int* const row = pointer<int>();
  const int* const col = pointer<int>();
  const auto* const descriptor = pointer<Descriptor>();
  if (!wanted) return std::nullopt;
  const Operand a(request_.scalapack, at, data, Index{*row} - 1, Index{*col} - 1, *descriptor, rows, cols);
  if (!grid_) {
    grid_ = a.grid();
    blame(a);
    description_ += fmt::format(" block={}x{} grid={}x{}", descriptor->block_rows, descriptor->block_cols, grid_->rows,
                                grid_->cols);
  }
  const int fault = a.fault(grid_->handle);
  require(fault == 0, fault);
  return a;
}

void Invocation::require(bool condition, int position) {
  if (!condition && rank_of(position) < rank_of(fault_)) fault_ = position;
}

int Invocation::attempt(const BlacsGrid& grid, const std::function<Index(const Context&)>& work) const {
  try {
    return static_cast<int>(work(grid.context()));
  } catch (const Error& error) {
    if (grid.is_first_process()) say(fmt::format("{} failed: {}", request_.routine, error.what()));
    return dynamic_cast<const ResourceError*>(&error) != nullptr ? out_of_resources : -blamed_;
  } catch (const std::exception& error) {  // The other ranks know nothing of it, and would wait for ever.
    say(fmt::format("{} failed: {}", request_.routine, error.what()));
    return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
}

void Invocation::run(const std::function<Index(const Context&)>& work) {
  const auto start = std::chrono::steady_clock::now();
  const BlacsGrid grid = grid_.value();  // NOLINT(*-optional-access): every routine has a matrix.
  const int own = is_for_scalapack() ? 0 : rank_of(fault_);
  const int least = grid.has_this_process() ? grid.least(own) : own;
  if (least == 0) {  // If only some ranks make a query, ScaLAPACK tells all of them so.
    query_ = true;
    return;
  }
  int& info = *pointer<int>();
  info = -fault_of(least);
  if (info != 0) return grid.report_argument(request_.routine, -info);

  if (!query_) info = attempt(grid, work);
  for (const auto& answer : answers_) answer(query_);
  if (query_ || !grid.is_first_process() || !request_.verbose) return;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  say(fmt::format("{}{} info={} {:.3g} s", request_.routine, description_, info, time.count()));
}

}  // namespace tegula::scalapack
