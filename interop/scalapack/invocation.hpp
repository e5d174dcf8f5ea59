// One call of a ScaLAPACK routine. Its handler reads the arguments in their order, and then runs.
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

  /// An array, or a scalar that may not be there to be read.
  template <class T>
  T* pointer() {
    return static_cast<T*>(request_.arguments[read_++]);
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

  /// A program may size one workspace for several routines by the answer to a query, so ScaLAPACK's own is the best.
  [[nodiscard]] bool is_for_scalapack() const { return query_ && request_.scalapack.routine != nullptr; }

  /// Collective. Answers a query, or reports the first bad argument, or else sets INFO to what `work` returns.
  void run(const std::function<Index(const Context&)>& work);

  /// Collective. A copy in good tiles. From then on, numbers that Tegula refuses are blamed on this operand.
  template <Scalar T>
  Matrix<T> retiled(const Context& context, const Operand& a, Grid grid = {}) {
    blame(a);
    return redistribute(a.view<T>(context), {.grid = grid});
  }

  /// The same for a Hermitian matrix that the routine may overwrite. ScaLAPACK never reads the imaginary parts of its
  /// diagonal, so they may be anything, NaN too.
  template <Scalar T>
  Matrix<T> retiled_hermitian(const Context& context, const Operand& a) {
    if constexpr (is_complex<T>) a.for_each_on_diagonal<T>([](Index /*k*/, T& entry) { entry.imag(0); });
    return retiled<T>(context, a);
  }

  void blame(const Operand& a) { blamed_ = a.position(); }

 private:
  [[nodiscard]] int attempt(const BlacsGrid& grid, const std::function<Index(const Context&)>& work) const;

  Request request_;
  std::size_t read_ = 0;
  std::string description_;
  std::optional<BlacsGrid> grid_;
  std::vector<std::function<void(bool)>> answers_;
  bool query_ = false;
  int fault_ = 0;
  int blamed_ = 0;
};

}  // namespace tegula::scalapack
