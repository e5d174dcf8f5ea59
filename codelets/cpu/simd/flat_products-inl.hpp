// Y += X A and Z += U A^T for a real A, where the others have few rows. Included once per instruction set.
//
// An entry of A is used only a hundred times, so fetching it must hide behind arithmetic. The first product broadcasts
// it from where it lies while the next columns are fetched, and leaves a copy in the order that the second wants.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <std::floating_point R>
class FlatProducts {
 public:
  /// Either product may be left out by giving no rows. Returns false, with nothing done, if the rows do not suit.
  static bool run(Block<const R> a, Block<const R> x, Block<R> y, Block<const R> u, Block<R> z) {
    if (x.rows % height != 0 || u.rows % height != 0) return false;
    const Index cuts = round_up(a.rows, most_rows) / most_rows;
    const Index step = round_up((a.rows + cuts - 1) / cuts, span);
    const auto memory = aligned<R>((x.rows * step) + ((u.rows + step) * depth));
    R* const xs = memory.get();
    R* const us = xs + (x.rows * step);
    R* const copy = us + (u.rows * depth);

    for (Index i = 0; i < a.rows; i += step) {
      const Block<const R> rows = a.row_range(i, std::min(step, a.rows - i));
      if (x.rows > 0) pack(x.col_range(i, rows.rows), xs);
      for (Index k = 0; k < a.cols; k += depth) {
        const Index count = std::min(depth, a.cols - k);
        for (Index j = k; j < k + count; j += width) {
          const Block<const R> columns = rows.col_range(j, std::min(width, a.cols - j));
          for (Index s = 0; s * height < x.rows; ++s) {
            const R* const ahead = &rows(0, std::min(j + width + (s * fetched), a.cols - 1));
            multiply(xs + (s * height * rows.rows), columns.data, 1, a.ld, rows.rows, ahead, a.ld,
                     y.block(s * height, j, height, columns.cols));
          }
          if (x.rows > 0 && u.rows > 0) pack_panel(columns, copy + ((j - k) * span));
        }
        if (u.rows == 0) continue;
        if (x.rows == 0) pack_panel(rows.col_range(k, count), copy);
        pack(u.col_range(k, count), us);
        // Without a first product, the next columns are fetched here.
        const Block<const R> next = rows.col_range(std::min(k + depth, a.cols - 1), 1);
        for (Index r = 0, turn = 0; r < rows.rows; r += width) {
          for (Index s = 0; s * height < u.rows; ++s, ++turn) {
            const Index pieces = round_up(rows.rows, count) / count;
            const R* const ahead = x.rows > 0 ? &z(0, i + r) + (u.rows * width) + (s * count * fetched)
                                              : &next(turn % pieces * count, turn / pieces * fetched);
            multiply(us + (s * height * count), copy + (r / span * span * depth) + (r % span), span, 1, count, ahead,
                     x.rows > 0 ? count : a.ld, z.block(s * height, i + r, height, std::min(width, rows.rows - r)));
          }
        }
      }
    }
    return true;
  }

 private:
  using Tag = hn::ScalableTag<R>;
  static constexpr Index lanes = Pack<R>::lanes;
  static constexpr Index vectors = tile_height<R>;
  static constexpr Index height = vectors * lanes;
  static constexpr Index width = product_width;
  static constexpr Index span = std::max(lanes, width);  ///< The rows of a micro-panel of the copy.
  /// The lines that a register tile fetches from: its share of the next columns, at a bandwidth of 48.
  static constexpr Index fetched = std::max<Index>(width * height / 48, 1);
  // With these, X, Z and the copy fit L2 together.
  static constexpr Index most_rows = 2304 / sizeof(R);
  static constexpr Index depth = 48;

  static void pack(Block<const R> x, R* HWY_RESTRICT out) {
    for (Index k = 0; k < x.cols; ++k) {
      for (Index s = 0; s * height < x.rows; ++s) {
#pragma GCC unroll 3
        for (Index m = 0; m < height; m += lanes)
          hn::Store(hn::LoadU(Tag(), &x((s * height) + m, k)), Tag(), out + (((s * x.cols) + k) * height) + m);
      }
    }
  }

  /// Into micro-panels of `depth` columns.
  static void pack_panel(Block<const R> a, R* HWY_RESTRICT out) {
    const Index whole = a.rows / span * span;
    for (Index first = 0; first < a.cols; first += width) {
      const Index end = std::min(first + width, a.cols);
      for (Index i = 0; i < whole; i += span) {
        for (Index j = first; j < end; ++j) {
          for (Index m = 0; m < span; m += lanes)
            hn::Store(hn::LoadU(Tag(), &a(i + m, j)), Tag(), out + (i * depth) + (j * span) + m);
        }
      }
    }
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = whole; i < a.rows; ++i) out[(whole * depth) + (j * span) + i - whole] = a(i, j);
    }
  }

  /// C += X B for a register tile, where B(k, n) is b[k down + n across].
  HWY_INLINE static void multiply(const R* x, const R* b, Index down, Index across, Index count, const R* ahead,
                                  Index apart, Block<R> c) {
    const Tag d;
    std::array<const R*, width> columns;
#pragma GCC unroll 8
    for (Index n = 0; n < width; ++n) columns[n] = b + (std::min(n, c.cols - 1) * across);
    std::array<Pack<R>, vectors * width> sums;
#pragma GCC unroll 24
    for (Pack<R>& sum : sums) sum.re = hn::Zero(d);

    const auto step = [&](Index k) HWY_ATTR __attribute__((always_inline)) {
      std::array<Pack<R>, vectors> left;
#pragma GCC unroll 3
      for (Index m = 0; m < vectors; ++m) left[m].re = hn::Load(d, x + (k * height) + (m * lanes));
#pragma GCC unroll 8
      for (Index n = 0; n < width; ++n) {
        const auto right = hn::Set(d, columns[n][k * down]);
#pragma GCC unroll 3
        for (Index m = 0; m < vectors; ++m)
          sums[m + (n * vectors)].re = fused<R>(left[m].re, right, sums[m + (n * vectors)].re);
      }
    };
    Index k = 0;
#pragma GCC unroll 1
    for (; k + 4 <= count; k += 4) {
      for (Index l = 0; l < fetched; ++l) __builtin_prefetch(ahead + k + (l * apart), 0, 2);
#pragma GCC unroll 8
      for (Index l = 0; l < 4; ++l) step(k + l);
    }
#pragma GCC unroll 1
    for (; k < count; ++k) step(k);

#pragma GCC unroll 24
    for (Index v = 0; v < vectors * width; ++v) {
      if (v / vectors >= c.cols) return;
      R* const at = &c(v % vectors * lanes, v / vectors);
      hn::StoreU(hn::Add(hn::LoadU(d, at), sums[v].re), d, at);
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
