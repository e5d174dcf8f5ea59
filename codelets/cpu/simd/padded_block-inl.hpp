// The working copies that the Householder and Givens kernels run on. Included once per instruction set.

#include "codelets/cpu/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// The reflectors that are made, and applied, together. Eight give each load of the columns that they update enough
/// arithmetic, and making them costs an eighth of the flops of a leaf of 64 columns.
inline constexpr Index group = 8;

/// A leaf of a real matrix as a padded block, with no copy. The rows around it are put aside meanwhile: a header of
/// `group` rows and up to a vector above, and up to a vector below.
template <Scalar T>
class BorrowedPaddedBlock {
 public:
  static constexpr Index margin = Pack<T>::lanes;

  /// Whether the leaves of a matrix have the shape for it, and spread over the sets of the caches.
  static bool suits(Block<T> a) {
    const Index stride = a.ld * Index{sizeof(T)};
    std::array<Index, 16> pages{};
    for (Index j = 0; j < a.cols; ++j) ++pages.at(static_cast<std::size_t>(j * stride / 4096 % 16));
    return !is_complex<T> && a.cols % group == 0 && stride % 1024 != 0 && std::ranges::max(pages) <= 4 + (a.cols / 16);
  }

  explicit BorrowedPaddedBlock(Index cols) : saved_(static_cast<std::size_t>((group + (2 * margin)) * cols)) {}

  [[nodiscard]] PaddedBlock<T> take(Block<T> leaf) {
    leaf_ = leaf;
    each_margin([](T* rows, T* saved, Index count) {
      std::copy_n(rows, count, saved);
      std::fill_n(rows, count, T{});
    });
    auto* const corner = reinterpret_cast<Real<T>*>(leaf.data - group);
    const auto place = static_cast<Index>(reinterpret_cast<std::uintptr_t>(corner) / sizeof(T));
    return {corner, group + leaf.rows, leaf.ld, -(place % margin)};
  }

  void give_back() {
    each_margin([](T* rows, T* saved, Index count) { std::copy_n(saved, count, rows); });
  }

 private:
  void each_margin(const auto& visit) {
    T* saved = saved_.data();
    for (Index j = 0; j < leaf_.cols; ++j, saved += group + (2 * margin)) {
      visit(&leaf_(-group - margin, j), saved, group + margin);
      visit(&leaf_(leaf_.rows, j), saved + group + margin, margin);
    }
  }

  Block<T> leaf_;
  std::vector<T> saved_;
};

/// Fetches a block into the cache a line at a time, in the shadow of arithmetic on another.
class Lookahead {
 public:
  Lookahead() = default;

  template <Scalar T>
  explicit Lookahead(Block<T> a)
      : column_(reinterpret_cast<const char*>(a.data)),
        height_(a.rows * Index{sizeof(T)}),
        stride_(a.ld * Index{sizeof(T)}),
        columns_(a.rows > 0 ? a.cols : 0) {}

  HWY_INLINE void step() {
    if (columns_ == 0) return;
    __builtin_prefetch(column_ + at_, 0, 2);
    __builtin_prefetch(column_ + at_ + 64, 0, 2);
    at_ += 128;
    if (at_ <= height_) return;
    at_ = 0;
    if (--columns_ > 0) column_ += stride_;
  }

 private:
  const char* column_ = nullptr;
  Index at_ = 0;
  Index height_ = 0;
  Index stride_ = 0;
  Index columns_ = 0;
};

/// The memory of a padded block.
template <Scalar T>
class PaddedMemory {
 public:
  PaddedMemory(Index rows, Index cols)
      : plane_(odd_lines(rows + Pack<T>::lanes)),
        memory_(aligned<Real<T>>(plane_ * PaddedBlock<T>::planes * round_up(cols, group))) {}

  [[nodiscard]] PaddedBlock<T> zeros(Index rows, Index cols) const {
    const PaddedBlock<T> padded{memory_.get(), rows, plane_};
    padded.clear(rows + Pack<T>::lanes, cols);
    return padded;
  }

  /// A padded block of `a`, below `header` rows of zeros.
  [[nodiscard]] PaddedBlock<T> hold(Block<const T> a, Index header = 0) const {
    const PaddedBlock<T> padded{memory_.get(), header + a.rows, plane_};
    padded.clear(header, a.cols);
    padded.from(header, 0).read(a);
    padded.from(padded.rows, 0).clear(Pack<T>::lanes, a.cols);
    padded.from(0, a.cols).clear(padded.rows + Pack<T>::lanes, round_up(a.cols, group) - a.cols);
    return padded;
  }

 private:
  /// An odd number of cache lines per plane spreads the columns over all sets of the cache.
  static Index odd_lines(Index entries) {
    constexpr Index line = 64 / sizeof(Real<T>);
    return ((round_up(entries, line) / line) | 1) * line;
  }

  Index plane_;
  hwy::AlignedFreeUniquePtr<Real<T>[]> memory_;  // NOLINT(*-avoid-c-arrays)
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
