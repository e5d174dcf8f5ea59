// One call of a ScaLAPACK routine. Its handler reads the arguments in their order, and then runs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "interop/scalapack/operand.hpp"

namespace tegula::scalapack {

class Invocation {
 public:
  /// `pass_on` calls ScaLAPACK's own routine with the same arguments, or returns false if the program has none.
  Invocation(std::string_view routine, std::span<void* const> arguments, std::function<bool()> pass_on)
      : routine_(routine), arguments_(arguments), pass_on_(std::move(pass_on)) {}

  /// An array, or a scalar that may not be there to be read.
  template <class T>
  T* pointer() {
    return static_cast<T*>(arguments_[read_++]);
  }

  /// One of these capitals, in either case.
  char letter(std::string_view choices);
  Uplo uplo() { return letter("LU") == 'U' ? Uplo::upper : Uplo::lower; }
  Size size(std::string_view name);

  /// Four arguments. Those of a matrix that is not `wanted` are not read.
  Operand matrix(Size rows, Size cols) { return *matrix_if(true, rows, cols); }  // NOLINT(*-optional-access)
  std::optional<Operand> matrix_if(bool wanted, Size rows, Size cols);

  /// An array and its length. Only its first entry is ever touched.
  template <class T>
  void workspace() {
    T* const work = pointer<T>();
    const int length = *pointer<int>();
    query_ = query_ || length == -1;
    require(length >= 0 || query_, position());
    answers_.emplace_back([work, length](bool queried) {
      if (queried || length > 0) *work = static_cast<T>(static_cast<decltype(+std::real(*work))>(queried ? 1 : length));
    });
  }

  /// Of the last argument that was read.
  [[nodiscard]] int position() const { return static_cast<int>(read_); }

  /// Refuses an argument unless the condition holds.
  void require(bool condition, int position);

  /// Collective. Answers a query, or reports the first bad argument, or else sets INFO to what `work` returns.
  void run(const std::function<Index(const Context&)>& work);

  /// Collective. A copy in good tiles. From then on, numbers that Tegula refuses are blamed on this operand.
  template <Scalar T>
  Matrix<T> retiled(const Context& context, const Operand& a, Grid grid = {}) {
    blame(a);
    return redistribute(a.view<T>(context), {.grid = grid});
  }
  void blame(const Operand& a) { blamed_ = a.position(); }

 private:
  [[nodiscard]] int attempt(const BlacsGrid& grid, const std::function<Index(const Context&)>& work) const;

  std::string_view routine_;
  std::span<void* const> arguments_;
  std::function<bool()> pass_on_;
  std::size_t read_ = 0;
  std::string description_;
  std::optional<BlacsGrid> grid_;
  std::vector<std::function<void(bool)>> answers_;
  bool query_ = false;
  int fault_ = 0;
  int blamed_ = 0;
};

}  // namespace tegula::scalapack
