// Products and triangular solves on micro-panels (see `codelets/cpu/packed.hpp`). Included once per instruction set.

#if TEGULA_OWN_PRODUCTS
HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <std::floating_point R>
class MicroPanels {
 public:
  static void pack_panel(bool transposed, Block<const R> x, Block<R> out) {
    const auto [rows, depth] = shape(transposed, x);
    const Index whole = rows / lanes;
    if (transposed) {
      for (Index s = 0; s < whole; ++s) turn<true>(&x(0, s * lanes), x.ld, depth, &out(0, s));
    } else {
      for (Index first = 0; first < whole; first += block) {
        for (Index k = 0; k < depth; ++k) {
          for (Index s = first; s < std::min(first + block, whole); ++s) {
            __builtin_prefetch(&x(s * lanes, std::min(k + width, depth - 1)));
            hn::Store(hn::LoadU(Tag(), &x(s * lanes, k)), Tag(), &out(k * lanes, s));
          }
        }
      }
    }
    for (Index s = 0; s * lanes < rows; ++s) {
      for (Index k = s < whole ? depth : 0; k < round_up(depth, width); ++k) {
        for (Index i = s * lanes; i < (s + 1) * lanes; ++i)
          entry(out, i, k) = i < rows && k < depth ? (transposed ? x(k, i) : x(i, k)) : 0;
      }
    }
  }

  static void solve(Side side, Uplo uplo, Diagonal diagonal, Block<const R> a, Block<R> b, Block<R> out) {
    const bool transposed = side == Side::left;
    const Index depth = round_up(a.rows, width);
    const auto triangle = pack_triangle(uplo, diagonal, a);
    const Index rows = shape(transposed, b).rows;
    for (Index first = 0; first < rows; first += block * lanes) {
      const Index count = std::min(block * lanes, rows - first);
      const Block<R> part = transposed ? b.col_range(first, count) : b.row_range(first, count);
      const Block<R> x = out.col_range(first / lanes, round_up(count, lanes) / lanes);
      pack_panel(transposed, part, x);
      for (Index j = 0, at = 0; j < depth; j += width, at += j * width) {
        for (Index s = 0; s < x.cols; s += vectors) solve_tile(triple(x, s), triangle.get() + at, j);
      }
      unpack_panel(transposed, x, part);
    }
  }

  static void subtract(Block<const R> x, Index x_first, Block<const R> y, Index y_first, bool exchanged, Part part,
                       Block<R> c) {
    const auto subtract_one = exchanged ? subtract_tile<true> : subtract_tile<false>;
    const Index depth = (x.rows / lanes) - 2;
    const Index step = std::max<Index>(1, block_bytes / (x.rows * Index{sizeof(R)}) / vectors) * height;
    const Index top = -(x_first % lanes);
    const Index left = -(y_first % width);
    for (Index first = top; first < c.rows; first += step) {
      const Index end = std::min(first + step, c.rows);
      const R* next_x = &x(0, std::min((x_first + end) / lanes, x.cols - 1));
      const R* const last_x = &x(0, std::min((x_first + end + step) / lanes, x.cols - 1));
      for (Index j = left; j < c.cols; j += width) {
        const Columns columns = columns_from(y, y_first + j);
        const R* next_y = &y(0, (y_first + (j + span < c.cols ? j + span : left)) / lanes);
        for (Index i = first; i < end; i += height) {
          if (!part.from(i, j).meets({height, width})) continue;
          // A tile fetches half of the next span of Y, or else, towards the end, some of the next block of X.
          const bool fetches_x = i >= first + (2 * height) && j + (c.cols / 4) >= c.cols && next_x < last_x;
          const R*& ahead = fetches_x ? next_x : next_y;
          subtract_one(triple(x, (x_first + i) / lanes), columns, depth, ahead, part, c, i, j);
          if (fetches_x || i == first) ahead += depth * span / 2;
        }
      }
    }
  }

 private:
  using Tag = hn::ScalableTag<R>;
  static constexpr Index lanes = Pack<R>::lanes;
  static constexpr Index vectors = tile_height<R>;
  static constexpr Index height = vectors * lanes;
  static constexpr Index width = product_width;
  /// The rows of the micro-panels of Y that a register tile reads. With vectors of 128 bits it reads several.
  static constexpr Index span = std::max(lanes, width);
  static constexpr Index block = 2 * 3 * vectors;  ///< The micro-panels that are copied, and solved, at a time.
  static constexpr Index block_bytes = 192 << 10;  ///< Of X, which then stays in L2.

  using Sums = std::array<Pack<R>, vectors * width>;
  using Columns = std::array<const R*, span / lanes>;

  static Shape shape(bool transposed, Block<const R> x) {
    return transposed ? Shape{x.cols, x.rows} : Shape{x.rows, x.cols};
  }

  template <class E>
  static E& entry(Block<E> micro_panels, Index i, Index k) {
    return micro_panels((k * lanes) + (i % lanes), i / lanes);
  }

  /// The micro-panels of a register tile. Past the last, that one is repeated.
  template <class E>
  static std::array<E*, vectors> triple(Block<E> x, Index s) {
    return {&x(0, s), &x(0, std::min(s + 1, x.cols - 1)), &x(0, std::min(s + 2, x.cols - 1))};
  }

  /// The same for Y, from row i on.
  static Columns columns_from(Block<const R> y, Index i) {
    Columns columns{&entry(y, i, 0)};
    for (Index s = 1; s < span / lanes; ++s) columns[s] = &y(0, std::min((i / lanes) + s, y.cols - 1));
    return columns;
  }

  /// L in groups of rows, each column after column up to its diagonal, which is inverted.
  static auto pack_triangle(Uplo uplo, Diagonal diagonal, Block<const R> a) {
    const Index depth = round_up(a.rows, width);
    auto packed = aligned<R>(depth * (depth + width) / 2);
    const Index down = uplo == Uplo::lower ? 1 : a.ld;
    const Index across = uplo == Uplo::lower ? a.ld : 1;
    R* out = packed.get();
    for (Index first = 0; first < depth; first += width) {
      const R* const rows = a.data + (first * down);
      const Index plain = first + width <= a.rows ? first : 0;
      for (Index k = 0; k < plain; ++k) {
        for (Index i = 0; i < width; ++i) *out++ = rows[(i * down) + (k * across)];
      }
      for (Index k = plain; k < first + width; ++k) {
        for (Index i = first; i < first + width; ++i) {
          const R x = i >= a.rows || k > i ? 0 : a.data[(i * down) + (k * across)];
          *out++ = k != i ? x : (i >= a.rows || diagonal == Diagonal::unit ? 1 : 1 / x);
        }
      }
    }
    return packed;
  }

  /// Between a micro-panel and as many columns as it has rows.
  template <bool Into, class Plain, class MicroPanel>
  HWY_INLINE static void turn(Plain* HWY_RESTRICT columns, Index ld, Index depth,
                              MicroPanel* HWY_RESTRICT micro_panel) {
    for (Index k = 0; k < depth; ++k) {
#pragma GCC unroll 16
      for (Index i = 0; i < lanes; ++i) {
        if constexpr (Into) {
          micro_panel[(k * lanes) + i] = columns[k + (i * ld)];
        } else {
          columns[k + (i * ld)] = micro_panel[(k * lanes) + i];
        }
      }
    }
  }

  static void unpack_panel(bool transposed, Block<const R> from, Block<R> x) {
    const auto [rows, depth] = shape(transposed, x);
    const Index whole = rows / lanes;
    for (Index s = 0; s < whole && transposed; ++s) turn<false>(&x(0, s * lanes), x.ld, depth, &from(0, s));
    for (Index k = 0; k < depth; ++k) {
      for (Index s = 0; s < whole && !transposed; ++s)
        hn::StoreU(hn::Load(Tag(), &from(k * lanes, s)), Tag(), &x(s * lanes, k));
      for (Index i = whole * lanes; i < rows; ++i) (transposed ? x(k, i) : x(i, k)) = entry(from, i, k);
    }
  }

  /// X Y^T for a register tile, where Y is in micro-panels of `Stride` rows.
  template <Index Stride, bool Exchanged = false, class E>
  HWY_INLINE static Sums products(const std::array<E*, vectors>& x, Columns y, Index depth, const R* ahead) {
    const Tag d;
    Sums sums;
#pragma GCC unroll 24
    for (Pack<R>& sum : sums) sum.re = hn::Zero(d);
#pragma GCC unroll 1
    for (Index first = 0; first < depth; first += width) {
      const Index in_y = !Exchanged ? first : first + (2 * first < depth ? depth / 2 : -depth / 2);
      for (Index k = 0; k < width * span / 2; k += 64 / sizeof(R))
        __builtin_prefetch(ahead + (first * span / 2) + k, 0, 2);
#pragma GCC unroll 8
      for (Index k = 0; k < width; ++k) {
        std::array<Pack<R>, vectors> left;
#pragma GCC unroll 3
        for (Index m = 0; m < vectors; ++m) left[m].re = hn::Load(d, x[m] + ((first + k) * lanes));
#pragma GCC unroll 8
        for (Index n = 0; n < width; ++n) {
          const auto right = hn::Set(d, y[n / Stride][((in_y + k) * Stride) + (n % Stride)]);
#pragma GCC unroll 3
          for (Index m = 0; m < vectors; ++m)
            sums[m + (n * vectors)].re = fused<R>(left[m].re, right, sums[m + (n * vectors)].re);
        }
      }
    }
    return sums;
  }

  /// A group of columns, from j on, of X = X L^-T, given those rows of L.
  HWY_NOINLINE static void solve_tile(const std::array<R*, vectors>& x, const R* l, Index j) {
    const Tag d;
    Sums tile = products<width>(x, {l}, j, l + (j * width));
#pragma GCC unroll 8
    for (Index n = 0; n < width; ++n) {
#pragma GCC unroll 3
      for (Index m = 0; m < vectors; ++m) {
        auto value = hn::Sub(hn::Load(d, x[m] + ((j + n) * lanes)), tile[m + (n * vectors)].re);
#pragma GCC unroll 8
        for (Index k = 0; k < n; ++k)
          value = hn::NegMulAdd(tile[m + (k * vectors)].re, hn::Set(d, l[((j + k) * width) + n]), value);
        tile[m + (n * vectors)].re = hn::Mul(value, hn::Set(d, l[((j + n) * width) + n]));
      }
#pragma GCC unroll 3
      for (Index m = 0; m < vectors; ++m) hn::Store(tile[m + (n * vectors)].re, d, x[m] + ((j + n) * lanes));
    }
  }

  /// The tile of C at (i, j), which may reach over any edge of C or of its part.
  template <bool Exchanged>
  HWY_NOINLINE static void subtract_tile(const std::array<const R*, vectors>& x, Columns y, Index depth, const R* ahead,
                                         const Part& part, const Block<R>& c, Index i, Index j) {
    const Tag d;
    const bool inside = j >= 0 && j + width <= c.cols && part.first_row(j + width - 1, c.rows) <= i &&
                        i + height <= part.end_row(j, c.rows);
    for (Index n = 0; n < width && inside; ++n) {
      for (Index m = 0; m < height; m += 64 / sizeof(R)) prefetch_for_write(&c(i + m, j + n));
      prefetch_for_write(&c(i + height - 1, j + n));
    }
    const Sums sums = products<lanes, Exchanged>(x, y, depth, ahead);
    if (inside) {
#pragma GCC unroll 24
      for (Index v = 0; v < vectors * width; ++v) {
        R* const at = &c(i + (v % vectors * lanes), j + (v / vectors));
        hn::StoreU(hn::Sub(hn::LoadU(d, at), sums[v].re), d, at);
      }
      return;
    }
    std::array<R, height * width> tile;
#pragma GCC unroll 24
    for (Index v = 0; v < vectors * width; ++v) hn::StoreU(sums[v].re, d, tile.data() + (v * lanes));
    for (Index col = std::max<Index>(j, 0); col < std::min(j + width, c.cols); ++col) {
      const Index end = std::min(i + height, part.end_row(col, c.rows));
      for (Index row = std::max(i, part.first_row(col, c.rows)); row < end; ++row)
        c(row, col) -= tile[row - i + ((col - j) * height)];
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
