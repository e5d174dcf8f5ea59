// ScaLAPACK as a program sees it, with the drop-in linked in front.
#pragma once

#include <dlfcn.h>

#include <array>
#include <deque>

#include "tests/interop/local_array.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int Csys2blacs_handle(MPI_Comm comm);
MPI_Comm Cblacs2sys_handle(int system_handle);
void Cfree_blacs_system_handle(int system_handle);
void Cblacs_get(int handle, int what, int* value);
void Cblacs_gridinit(int* handle, const char* order, int rows, int cols);
void Cblacs_gridinfo(int handle, int* rows, int* cols, int* row, int* col);
void Cblacs_gridexit(int handle);
}
// NOLINTEND(readability-identifier-naming)

namespace tegula::test {

class BlacsGrid {
 public:
  BlacsGrid(MPI_Comm comm, const char* order, Grid grid) : handle(Csys2blacs_handle(comm)), place{grid, 0, 0, comm} {
    Cblacs_gridinit(&handle, order, grid.rows, grid.cols);
    Cblacs_gridinfo(handle, &grid.rows, &grid.cols, &place.row, &place.col);
  }
  BlacsGrid(const BlacsGrid&) = delete;
  BlacsGrid& operator=(const BlacsGrid&) = delete;
  ~BlacsGrid() { Cblacs_gridexit(handle); }

  int handle;
  Place place;
};

/// Runs a check on all four ranks in either order, and on two grids at once that have half of them each.
inline void on_every_grid(const std::function<void(const BlacsGrid&)>& check) {
  check({MPI_COMM_WORLD, "Row", {2, 2}});
  check({MPI_COMM_WORLD, "Col", {2, 2}});
  const int half = world_rank() % 2;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, -world_rank(), &comm);
  check({comm, "Row", {1 + half, 2 - half}});
  MPI_Comm_free(&comm);
}

/// A matrix within a larger one, from the fourth row and column on. It stands for four arguments.
template <Scalar T>
class Submatrix : public LocalArray<T> {
 public:
  static constexpr int offset = 3;

  Submatrix(const BlacsGrid& grid, const Dense& a) : LocalArray<T>(framed(a), grid.place), shape_(a.rows, a.cols) {
    const auto [m, n] = std::array{static_cast<int>(a.rows) + offset + 1, static_cast<int>(a.cols) + offset + 1};
    descriptor = {1, grid.handle, m, n, 3, 3, grid.place.grid.rows - 1, grid.place.grid.cols - 1, this->ld()};
  }

  /// Collective. Expects the frame to be as it was.
  Dense get() {
    const Dense all = this->gathered();
    Dense a = all.block(offset, offset, shape_.first, shape_.second);
    EXPECT_EQ(all, framed(a));
    return a;
  }

  std::array<int, 9> descriptor{};

 private:
  static Dense framed(const Dense& a) {
    return {a.rows + offset + 1, a.cols + offset + 1, [&](Index i, Index j) {
              return std::min(i, j) < offset || i == a.rows + offset || j == a.cols + offset
                         ? 5
                         : a(i - offset, j - offset);
            }};
  }

  std::pair<Index, Index> shape_;
};

/// Stands for an array and its length.
template <class T>
struct Work {
  std::vector<T> entries = std::vector<T>(4000);
  int length = 4000;
};

/// Stands for a `Work` of real numbers if the routine is complex, and else for nothing.
template <class T>
struct RealWork : Work<Real<T>> {};

/// Fortran takes every argument by its address.
class Arguments {
 public:
  void add(const void* address) { addresses_.at(count_++) = address; }
  void add(Index value) { add(&integers_.emplace_back(static_cast<int>(value))); }
  void add(int value) { add(Index{value}); }

  template <class T>
  void add(const std::vector<T>& array) {
    add(array.data());
  }

  template <class T>
  void add(const Submatrix<T>& a) {
    add(a.entries);
    add(a.offset + 1);
    add(a.offset + 1);
    add(a.descriptor.data());
  }

  template <class T>
  void add(const Work<T>& work) {
    add(work.entries);
    add(work.length);
  }

  template <class T>
  void add(const RealWork<T>& work) {
    if (is_complex<T>) add(static_cast<const Work<Real<T>>&>(work));
  }

  /// The rest are the lengths of strings, or are ignored.
  void pass_to(void* routine) {
    std::fill(addresses_.begin() + count_, addresses_.end(), reinterpret_cast<const void*>(1));
    std::apply([&](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(routine)(all...); }, addresses_);
  }

 private:
  std::array<const void*, 40> addresses_{};
  std::ptrdiff_t count_ = 0;
  std::deque<int> integers_;
};

/// Calls a routine by its real name without the p and the type, and returns INFO.
template <Scalar T, class... Given>
int call(std::string routine, const Given&... given) {
  if (is_complex<T> && routine.starts_with("sy")) routine.replace(0, 2, "he");
  if (is_complex<T> && routine.starts_with("or")) routine.replace(0, 2, "un");
  Arguments arguments;
  int info = 99;
  (arguments.add(given), ...);
  arguments.add(&info);
  const char letter = std::string_view("sdcz")[static_cast<std::size_t>(type_of<T>)];
  const std::string symbol = std::string{'p', letter} + routine + '_';
  void* const ours = dlvsym(RTLD_DEFAULT, symbol.c_str(), "TEGULA");
  arguments.pass_to(ours != nullptr ? ours : dlsym(RTLD_DEFAULT, symbol.c_str()));
  return info;
}

}  // namespace tegula::test
