// Cuts a stream of all the entries of a matrix into the runs that a sink takes.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "tiles/io/format.hpp"
#include "tiles/io/limits.hpp"

namespace tegula::detail::formats {

/// The caller gives at most `rows * cols` values.
template <Scalar T>
class DenseStream {
 public:
  DenseStream(Sink<T>& sink, const Header& header, Order order)
      : sink_(&sink),
        // A single column is one long run, in whichever order the file claims to be.
        order_(header.cols == 1 ? Order::down_columns : order),
        run_length_(order_ == Order::down_columns ? header.rows : header.cols) {}

  /// Passes values on at once.
  void write(std::span<const T> values) {
    while (!values.empty()) {
      const auto run = values.first(std::min(values.size(), static_cast<std::size_t>(run_length_ - offset_)));
      const bool down = order_ == Order::down_columns;
      sink_->set(down ? offset_ : run_, down ? run_ : offset_, order_, run);
      values = values.subspan(run.size());
      offset_ += std::ssize(run);
      if (offset_ == run_length_) {
        offset_ = 0;
        ++run_;
      }
    }
  }

  /// Holds a value back until `flush`, or until the buffer is full.
  void push(T value) {
    pending_.push_back(value);
    if (pending_.size() == buffer_bytes / sizeof(T)) flush();
  }

  void flush() {
    write(pending_);
    pending_.clear();
  }

 private:
  Sink<T>* sink_;
  Order order_;
  Index run_length_;
  Index run_ = 0;     ///< The column or row that is being filled,
  Index offset_ = 0;  ///< and how much of it is done.
  std::vector<T> pending_;
};

/// `value` as a `T`. For a real `T` it has no imaginary part.
template <Scalar T>
T to_scalar(std::complex<Real<T>> value) {
  if constexpr (is_complex<T>) {
    return value;
  } else {
    return value.real();
  }
}

}  // namespace tegula::detail::formats
