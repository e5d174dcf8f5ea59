// Matrices that own their tiles, and views of them.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <tegula/context.hpp>
#include <tegula/distribution.hpp>
#include <tegula/error.hpp>
#include <tegula/half.hpp>

namespace tegula {

namespace detail {
struct Storage;

/// A rectangle of some storage, whatever its element type.
struct TEGULA_API Region {
  std::shared_ptr<const Storage> storage;
  Index row = 0;
  Index col = 0;
  Index rows = 0;
  Index cols = 0;
  std::weak_ptr<ContextImpl> former{};  ///< Of one that was moved from, so that a call can still tell the other ranks.

  /// Returns it, and leaves it holding nothing.
  Region release() noexcept;
  [[nodiscard]] Region block(Index i, Index j, Index m, Index n) const;
  [[nodiscard]] Context context() const;
  [[nodiscard]] Distribution distribution() const;
};

template <Scalar T>
TEGULA_API Region zeros(const Context& context, Index rows, Index cols, const Distribution& distribution);
}  // namespace detail

/// A rectangle of a `Matrix`, which it keeps alive, or of the caller's memory. Cheap to copy; `View<const T>` only
/// reads.
template <class T>
  requires Storable<std::remove_const_t<T>>
class View {
 public:
  using value_type = std::remove_const_t<T>;

  View() = default;

  template <class U>
    requires std::same_as<const U, T>
  View(const View<U>& other) : region_(other.region()) {}

  [[nodiscard]] Index rows() const { return region_.rows; }
  [[nodiscard]] Index cols() const { return region_.cols; }
  [[nodiscard]] Context context() const { return region_.context(); }

  /// The distribution of the whole matrix that this is a view of. A plain array has no tile size.
  [[nodiscard]] Distribution distribution() const { return region_.distribution(); }

  /// The m x n block whose first entry is (i, j). If it does not fit, this throws; on several ranks, the first call
  /// that gets the block does, so that all of them hear of it.
  [[nodiscard]] View block(Index i, Index j, Index m, Index n) const { return View(region_.block(i, j, m, n)); }

  /// For Tegula's own use.
  explicit View(detail::Region region) : region_(std::move(region)) {}
  [[nodiscard]] const detail::Region& region() const { return region_; }

 private:
  detail::Region region_;
};

/// A matrix that owns its tiles. They stay where they were last written, on a GPU too.
template <Scalar T>
class Matrix {
 public:
  using value_type = T;

  /// Holds nothing, like a matrix that was moved from.
  Matrix() = default;

  /// A matrix of zeros. Collective.
  Matrix(const Context& context, Index rows, Index cols, const Distribution& distribution = {})
      : region_(detail::zeros<T>(context, rows, cols, distribution)) {}

  Matrix(Matrix&& other) noexcept : region_(other.region_.release()) {}
  Matrix& operator=(Matrix&& other) noexcept {
    region_ = other.region_.release();
    return *this;
  }
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;
  ~Matrix() = default;

  [[nodiscard]] Index rows() const { return region_.rows; }
  [[nodiscard]] Index cols() const { return region_.cols; }
  [[nodiscard]] Context context() const { return region_.context(); }
  [[nodiscard]] Distribution distribution() const { return region_.distribution(); }

  [[nodiscard]] View<T> view() { return View<T>(region_); }
  [[nodiscard]] View<const T> view() const { return View<const T>(region_); }
  operator View<T>() & { return view(); }
  operator View<const T>() const { return view(); }

  /// The m x n block whose first entry is (i, j).
  [[nodiscard]] View<T> block(Index i, Index j, Index m, Index n) { return view().block(i, j, m, n); }
  [[nodiscard]] View<const T> block(Index i, Index j, Index m, Index n) const { return view().block(i, j, m, n); }

  /// For Tegula's own use.
  explicit Matrix(detail::Region region) : region_(std::move(region)) {}
  [[nodiscard]] const detail::Region& region() const { return region_; }
  [[nodiscard]] detail::Region& region() { return region_; }

 private:
  detail::Region region_;
};

/// An input that a routine may work in. See `overwrite`.
template <Scalar T>
struct Overwrite {
  using value_type = T;
  View<T> view;
};

/// Lets a routine work in the memory of `a`, whose entries are unspecified afterwards. A factorization goes on using
/// that memory, so it must stay alive and unchanged for as long as the factorization is used.
template <Scalar T>
Overwrite<T> overwrite(View<T> a) {
  return {std::move(a)};
}

template <Scalar T>
Overwrite<T> overwrite(Matrix<T>& a) {
  return {a.view()};
}

/// The element type of a `Matrix`, a `View` or an `Overwrite`.
template <class A>
using ScalarOf = typename std::remove_cvref_t<A>::value_type;

/// A `Matrix` or a `View`.
template <class A>
concept Readable = std::convertible_to<A, View<const ScalarOf<A>>>;

/// A `Matrix` that is neither const nor a temporary, or a `View` that is not of const entries.
template <class A>
concept Writable = std::convertible_to<A, View<ScalarOf<A>>>;

namespace detail {

/// What a factorization holds. A move is a copy, so that no rank can be left with an empty one.
template <class State>
class Shared {
 public:
  Shared(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  Shared(const Shared&) = default;
  Shared& operator=(const Shared&) = default;
  ~Shared() = default;

  const State& operator*() const { return *state_; }
  const State* operator->() const { return state_.get(); }

 private:
  std::shared_ptr<const State> state_;
};

/// The matrix that a routine factors, with leave to destroy it if it was moved or passed through `overwrite`.
template <Scalar T>
struct Input {
  Region region;
  bool expendable = false;
  Region* moved = nullptr;  ///< Emptied only once the arguments are accepted, so that a refused call loses nothing.

  Input(const Matrix<T>& a) : region(a.region()) {}
  Input(Matrix<T>&& a) : region(a.region()), expendable(true), moved(&a.region()) {}
  Input(const View<T>& a) : region(a.region()) {}
  Input(const View<const T>& a) : region(a.region()) {}
  Input(const Overwrite<T>& a) : region(a.view.region()), expendable(true) {}

  void consume() const {
    if (moved != nullptr) moved->release();
  }
};

}  // namespace detail

/// A `Matrix` or a `View`, which is kept, or a moved `Matrix` or `overwrite(a)`, which is not.
template <class A>
concept Factorable = std::convertible_to<A, detail::Input<ScalarOf<A>>>;

}  // namespace tegula
