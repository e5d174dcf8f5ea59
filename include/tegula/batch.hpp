// Many small matrices of one shape.
#pragma once

#include <vector>

#include <tegula/report.hpp>
#include <tegula/status.hpp>
#include <tegula/view.hpp>

namespace tegula {

namespace detail {
/// A batch, whatever its element type.
struct Stack {
  Region entries;
  Index rows = 0;
  Index cols = 0;
  Layout layout = Layout::column_major;

  [[nodiscard]] Index count() const { return entries.cols; }
};

TEGULA_API Stack checked(Stack stack);

template <Scalar T>
TEGULA_API Stack zero_stack(const Context& context, Index count, Index rows, Index cols, Layout layout);

TEGULA_API Stack strided(const Context& context, Element element, const Shard<const void>& first, Index count,
                         Index stride, const ViewOptions& options);
}  // namespace detail

/// Copies share the entries, and keep them alive if they are owned. `Batch<const T>` only reads.
template <class T>
  requires Storable<std::remove_const_t<T>>
class Batch {
 public:
  using value_type = std::remove_const_t<T>;

  /// Holds nothing.
  Batch() = default;

  /// Owns matrices of zeros, which are dealt to the ranks. Collective.
  Batch(const Context& context, Index count, Index rows, Index cols, Layout layout = Layout::column_major)
    requires Scalar<T>
      : stack_(detail::zero_stack<T>(context, count, rows, cols, layout)) {}

  /// Takes each column of any view for the entries of a rows x cols matrix.
  Batch(const View<T>& entries, Index rows, Index cols, Layout layout = Layout::column_major)
      : stack_(detail::checked({entries.region(), rows, cols, layout})) {}

  template <class U>
    requires std::same_as<const U, T>
  Batch(const Batch<U>& other) : stack_(other.stack()) {}

  [[nodiscard]] Index count() const { return stack_.count(); }
  [[nodiscard]] Index rows() const { return stack_.rows; }
  [[nodiscard]] Index cols() const { return stack_.cols; }
  [[nodiscard]] Layout layout() const { return stack_.layout; }
  [[nodiscard]] Context context() const { return stack_.entries.context(); }

  /// Column k is matrix k, in the order of its layout. `copy` and `gather` take it like any view.
  [[nodiscard]] View<T> entries() const { return View<T>(stack_.entries); }

  [[nodiscard]] Batch slice(Index first, Index count) const {
    return Batch(entries().block(0, first, entries().rows(), count), rows(), cols(), layout());
  }

  /// For Tegula's own use.
  explicit Batch(detail::Stack stack) : stack_(std::move(stack)) {}
  [[nodiscard]] const detail::Stack& stack() const { return stack_; }

 private:
  detail::Stack stack_;
};

/// Matrices in the caller's memory, on the host or a GPU, that start `stride` entries apart and do not overlap. Each is
/// as `view` would take it. All ranks give the same numbers.
template <class T>
Batch<T> batch_view(const Context& context, T* data, Index count, Index rows, Index cols, Index ld, Index stride,
                    const ViewOptions& options = {}) {
  return Batch<T>(
      detail::strided(context, detail::element_of<T>, {data, rows, cols, ld, options.stream}, count, stride, options));
}

/// The same without padding.
template <class T>
Batch<T> batch_view(const Context& context, T* data, Index count, Index rows, Index cols,
                    const ViewOptions& options = {}) {
  return batch_view(context, data, count, rows, cols, options.layout == Layout::row_major ? cols : rows, rows * cols,
                    options);
}

/// What became of each matrix. The same on every rank.
class [[nodiscard]] BatchInfo {
 public:
  [[nodiscard]] const std::vector<Status>& statuses() const& { return statuses_; }
  [[nodiscard]] std::vector<Status> statuses() && { return statuses_; }
  /// The places of those that are not `ok`.
  [[nodiscard]] TEGULA_API std::vector<Index> failures() const;
  /// The sweeps of Jacobi's method that rotated anything; zeros for other methods.
  [[nodiscard]] const std::vector<int>& sweeps() const& { return sweeps_; }
  [[nodiscard]] std::vector<int> sweeps() && { return std::move(sweeps_); }
  /// The columns of its tile are the matrices of one task.
  [[nodiscard]] const Report& report() const { return report_; }

  /// For Tegula's own use.
  BatchInfo(std::vector<Status> statuses, std::vector<int> sweeps, Report report)
      : statuses_(std::move(statuses)), sweeps_(std::move(sweeps)), report_(std::move(report)) {}

 private:
  std::vector<Status> statuses_;
  std::vector<int> sweeps_;
  Report report_;
};

}  // namespace tegula
