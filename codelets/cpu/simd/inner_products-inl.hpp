// W = V^T C for a tall real V of few columns. Included once per instruction set.
//
// A BLAS packs both operands of a product. Here C is large and each of its entries is used only a hundred times, so
// that costs a tenth of the time. This kernel packs V alone, and broadcasts the entries of C from where they lie.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <std::floating_point R>
class InnerProducts {
 public:
  /// W = V^T C, or W += V^T C.
  static void run(Block<const R> v, Block<const R> c, bool accumulate, Block<R> w) {
    const Index slivers = round_up(v.cols, height) / height;
    const Index depth =
        std::clamp<Index>(packed_bytes / Index{sizeof(R)} / (slivers * height) / line * line, line, 256);
    const auto packed = aligned<R>(slivers * height * depth);

    for (Index k = 0; k < v.rows; k += depth) {
      const Index rows = std::min(depth, v.rows - k);
      pack(v.row_range(k, rows), packed.get());
      for (Index j = 0; j < c.cols; j += width) {
        const Block<const R> part = c.block(k, j, rows, std::min(width, c.cols - j));
        for (Index s = 0; s < slivers; ++s) {
          // Each sliver fetches one of the columns that come next.
          const R* ahead = &c(k, std::min(j + width + (s % width), c.cols - 1));
          const Block<R> tile = w.block(s * height, j, std::min(height, w.rows - (s * height)), part.cols);
          multiply(packed.get() + (s * height * rows), part, ahead, accumulate || k > 0, tile);
        }
      }
    }
  }

 private:
  using Tag = hn::ScalableTag<R>;
  static constexpr Index lanes = Pack<R>::lanes;
  static constexpr Index vectors = tile_height<R>;
  static constexpr Index height = vectors * lanes;
  static constexpr Index width = tile_width<R>;
  static constexpr Index line = 64 / sizeof(R);
  static constexpr Index packed_bytes = 192 << 10;  ///< Well within the second cache.

  /// Into slivers of `height` columns, each row by row. The last is filled up with copies of the last column.
  static void pack(Block<const R> v, R* HWY_RESTRICT out) {
    for (Index first = 0; first < v.cols; first += height, out += height * v.rows) {
      std::array<const R*, height> columns;
      for (Index r = 0; r < height; ++r) columns[r] = &v(0, std::min(first + r, v.cols - 1));
      for (Index r = 0; r < height; r += 4) {  // Four columns at once make whole vectors for the stores.
        for (Index k = 0; k < v.rows; ++k) {
#pragma GCC unroll 4
          for (Index u = r; u < r + 4; ++u) out[(k * height) + u] = columns[u][k];
        }
      }
    }
  }

  HWY_NOINLINE static void multiply(const R* sliver, Block<const R> c, const R* ahead, bool accumulate, Block<R> w) {
    const Tag d;
    std::array<const R*, width> columns;
    for (Index j = 0; j < width; ++j) columns[j] = &c(0, std::min(j, c.cols - 1));
    std::array<Pack<R>, vectors * width> sums;
#pragma GCC unroll 12
    for (Pack<R>& sum : sums) sum.re = hn::Zero(d);

    for (Index first = 0; first < c.rows; first += 4 * line) {
      for (Index k = 0; k < 4 * line; k += line) __builtin_prefetch(ahead + first + k, 0, 2);
#pragma GCC unroll 1  // Unrolled, it runs out of registers.
      for (Index k = first, end = std::min(first + (4 * line), c.rows); k < end; ++k) {
        std::array<Pack<R>, vectors> left;
#pragma GCC unroll 3
        for (Index m = 0; m < vectors; ++m) left[m].re = hn::Load(d, sliver + (k * height) + (m * lanes));
#pragma GCC unroll 12
        for (Index x = 0; x < vectors * width; ++x) {
          sums[x].re = hn::MulAdd(left[x % vectors].re, hn::Set(d, columns[x / vectors][k]), sums[x].re);
        }
      }
    }

    std::array<R, height * width> tile;
#pragma GCC unroll 12
    for (Index x = 0; x < vectors * width; ++x) hn::StoreU(sums[x].re, d, tile.data() + (x * lanes));
    const auto deliver = [&](Index rows) HWY_ATTR {
      for (Index j = 0; j < w.cols; ++j) {
        for (Index i = 0; i < rows; ++i) w(i, j) = tile[i + (j * height)] + (accumulate ? w(i, j) : 0);
      }
    };
    w.rows == height ? deliver(height) : deliver(w.rows);  // A constant count is vectorised.
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
