// One call of a routine of ScaLAPACK or PBLAS. Its handler reads the arguments in their order, and then runs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "interop/scalapack/operand.hpp"

namespace tegula::scalapack {

class Invocation {
 public:
  explicit Invocation(const Request& request) : request_(request) {}

  /// To be said first. Such a routine has no INFO, so whatever Tegula does not take is passed on.
  void belongs_to_pblas() { is_pblas_ = true; }

  /// An array, or a scalar that may not be there to be read.
  template <class T>
  T* pointer() {
    return static_cast<T*>(request_.arguments[read_++]);
  }

  /// One of these capitals, in either case.
  char letter(std::string_view choices);
  Uplo uplo() { return letter("LU") == 'U' ? Uplo::upper : Uplo::lower; }
  Side side() { return letter("LR") == 'R' ? Side::right : Side::left; }
  Diagonal diagonal() { return letter("NU") == 'U' ? Diagonal::unit : Diagonal::stored; }
  Op op(std::string_view choices = "NTC");
  Size size(std::string_view name);

  /// Four arguments. Those of a matrix that is not `wanted` are not read.
  Operand matrix(Size rows, Size cols) { return *matrix_if(true, rows, cols); }  // NOLINT(*-optional-access)
  std::optional<Operand> matrix_if(bool wanted, Size rows, Size cols);
  /// The one that `op` turns into these rows and columns.
  Operand matrix(Op op, Size rows, Size cols) { return op == Op::none ? matrix(rows, cols) : matrix(cols, rows); }

  /// An array and its length. Only its first entry is ever touched.
  template <class T>
  void workspace() {
    T* const work = pointer<T>();
    const int length = *pointer<int>();
    query_ = query_ || length == -1;
    require(length >= 0 || query_, position());
    workspaces_.push_back(
        {length, [work] { return static_cast<double>(std::real(*work)); },
         [work](int value) { *work = static_cast<T>(static_cast<decltype(+std::real(*work))>(value)); }});
  }

  /// Of the last argument that was read.
  [[nodiscard]] int position() const { return static_cast<int>(read_); }

  /// Refuses an argument unless the condition holds.
  void require(bool condition, int position);

  /// Collective. Answers a query, or reports the first bad argument, or else sets INFO to what `work` returns. Leaves
  /// the call to be passed on if memory is short before anything has changed.
  void run(const std::function<Index(const Context&)>& work);
  [[nodiscard]] bool is_passed_on() const { return passed_on_; }

  /// From here on, numbers that Tegula refuses are blamed on this operand.
  void blame(const Operand& a) { blamed_ = a.position(); }
  /// From here on, an argument may have changed.
  void commit() { committed_ = true; }

 private:
  struct Workspace {
    int length;
    std::function<double()> first;
    std::function<void(int)> set_first;
  };

  void answer_query() const;
  [[nodiscard]] bool can_pass_on() const;
  [[nodiscard]] std::optional<int> attempt(const BlacsGrid& grid,
                                           const std::function<Index(const Context&)>& work) const;

  Request request_;
  std::size_t read_ = 0;
  std::string description_;
  std::optional<BlacsGrid> grid_;
  std::vector<Workspace> workspaces_;
  double entries_per_process_ = 0;
  bool is_pblas_ = false;
  bool query_ = false;
  bool committed_ = false;
  bool passed_on_ = false;
  int fault_ = 0;
  int blamed_ = 0;
};

}  // namespace tegula::scalapack
