// C = alpha op(A) B + beta C. Included once per instruction set.
//
// A block of A stays in L2, packed unless it is small or used once. The entries of B are broadcast from
// where they lie. A complex step is two real ones: A re(b), then (i A) im(b). No sum depends on where anything lies.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class Product {
 public:
  static constexpr Index width = product_width;
  static constexpr Index vectors = 3;
  static constexpr Index height = vectors * Entries<T>::lanes;
  static constexpr Index most_depth = 256;  ///< A group of columns of B is to fit L1.

  static void run(T alpha, Op op, Block<const T> a, Strided<T> b, T beta, Part part, Block<T> c) {
    const Index depth = op == Op::none ? a.cols : a.rows;
    if (op == Op::none && depth <= most_depth && (c.cols <= 2 * width || is_compact(a.ld, depth)))
      return sweep({alpha, beta, depth, a.ld, height}, a.data, b, part, c);

    const Index step = evenly(depth, most_depth, 1);
    const Index rows = evenly(c.rows, block_bytes / Index{sizeof(T)} / step / height * height, height);
    const auto memory = aligned<R>(rows * step * E::parts);
    T* const packed = reinterpret_cast<T*>(memory.get());
    for (Index k = 0; k < std::max<Index>(depth, 1); k += step) {
      const Index count = std::min(step, depth - k);
      for (Index i = 0; i < c.rows; i += rows) {
        const Block<T> strip = c.row_range(i, std::min(rows, c.rows - i));
        if (!part.from(i, 0).meets({strip.rows, strip.cols})) continue;
        pack(op, op == Op::none ? a.block(i, k, strip.rows, count) : a.block(k, i, count, strip.rows), packed);
        sweep({alpha, k == 0 ? beta : T{1}, count, height, height * count}, packed, b.from(k, 0), part.from(i, 0),
              strip);
      }
    }
  }

  /// Whether so many lines, this far apart, are near enough to be read across.
  static bool is_compact(Index apart, Index lines) { return std::abs(apart) * lines * Index{sizeof(T)} <= 96 << 10; }

 private:
  using E = Entries<T>;
  using R = Real<T>;
  using Tag = typename E::Tag;
  static constexpr Index lanes = E::lanes;
  static constexpr Index line = 64 / sizeof(T);
  static constexpr Index stretch = 8;                       ///< The steps between two prefetches.
  static constexpr Index block_bytes = width * (48 << 10);  ///< Cores with 32 registers have a megabyte of L2.

  struct Pass {
    T alpha;
    T beta;
    Index depth;
    Index next_column;  ///< The distances in A.
    Index next_tile;
  };

  using Offsets = std::array<Index, width>;  ///< Of the columns of B, in reals.
  template <Index Vectors>
  using Sums = std::array<Pack<R>, Vectors * width>;

  /// The size, a multiple of `unit`, of the fewest like pieces that are no larger than `most`.
  static Index evenly(Index total, Index most, Index unit) {
    const Index pieces = std::max<Index>((total + most - 1) / most, 1);
    return round_up(std::max<Index>((total + pieces - 1) / pieces, 1), unit);
  }

  /// Into micro-panels of a tile's rows, each column after column.
  static void pack(Op op, Block<const T> a, T* out) {
    if (op != Op::none) {
      for (Index i = 0; i < a.cols; i += height) {
        const Index rows = std::min(height, a.cols - i);
        Transposition<T>::run(op == Op::adjoint, a.col_range(i, rows), {out + (i * a.rows), rows, a.rows, height});
      }
      return;
    }
    for (Index k = 0; k < a.cols; ++k) {
      const T* const ahead = &a(0, std::min(k + 4, a.cols - 1));
      T* to = out + (k * height);
      Index i = 0;
      for (; i + height <= a.rows; i += height, to += height * a.cols) {
#pragma GCC unroll 3
        for (Index m = 0; m < height; m += lanes) {
          __builtin_prefetch(ahead + i + m);
          E::store(E::load(&a(i + m, k)), to + m);
        }
      }
      for (Index m = 0; i + m < a.rows; m += lanes) E::store(E::load(&a(i + m, k), E::first(a.rows - i - m)), to + m);
    }
  }

  HWY_NOINLINE static void sweep(const Pass& pass, const T* a, Strided<T> b, Part part, Block<T> c) {
    const bool by_rows = std::abs(b.across) == 1 && !is_compact(b.down, pass.depth);
    alignas(64) std::array<R, most_depth * width * E::parts> memory;
    for (Index j = 0; j < c.cols; j += width) {
      const Index cols = std::min(width, c.cols - j);
      const Index first = part.first_row(j, c.rows) / height;
      const Index end = part.end_row(j + cols - 1, c.rows);
      Strided<T> group = b.from(0, j);
      if (by_rows && cols == width && end > (first + 1) * height)
        group = gathered(group, pass.depth, reinterpret_cast<T*>(memory.data()));
      Offsets offsets;
      for (Index n = 0; n < width; ++n) offsets[n] = std::min(n, cols - 1) * group.across * E::parts;

      for (Index t = first; t * height < end; ++t) {
        const Block<T> tile = c.block(t * height, j, std::min(height, end - (t * height)), cols);
        // The tiles share the fetching of the next group.
        const T* const ahead = b.at(0, std::min(j + width + ((t - first) % width), c.cols - 1));
        const auto multiply_by = [&]<Index Vectors, bool Ragged = true>() HWY_ATTR __attribute__((always_inline)) {
          deliver<Vectors, Ragged>(
              pass, multiply<Vectors, Ragged>(pass, a + (t * pass.next_tile), group, offsets, ahead, b.down, tile),
              part.from(t * height, j), tile);
        };
        if (tile.rows == height) {
          multiply_by.template operator()<3, false>();
        } else if (tile.rows > 2 * lanes) {
          multiply_by.template operator()<3>();
        } else if (tile.rows > lanes) {
          multiply_by.template operator()<2>();
        } else {
          multiply_by.template operator()<1>();
        }
      }
    }
  }

  /// Rows that lie far apart would each take an entry of the TLB, and might all fall into one set of the cache.
  static Strided<T> gathered(Strided<T> b, Index depth, T* out) {
    const Index leftmost = b.across > 0 ? 0 : width - 1;
    for (Index k = 0; k < depth; ++k) __builtin_memcpy(out + (k * width), b.at(k, leftmost), width * sizeof(T));
    return {out + leftmost, width, b.across, b.conjugated};
  }

  /// A register tile of A B. Meanwhile it fetches its part of C, and a column of B. With only 16 registers it is a
  /// function of its own, or GCC would spill a sum.
  template <Index Vectors, bool Ragged>
#if HWY_TARGET == HWY_AVX2
  HWY_NOINLINE
#else
  HWY_INLINE
#endif
      static Sums<Vectors>
      multiply(const Pass& pass, const T* a, Strided<T> b, const Offsets& offsets, const T* ahead, Index ahead_step,
               Block<T> c) {
    const Tag d;
    const auto last = E::first(c.rows - ((Vectors - 1) * lanes));
    const auto sign = E::signs(b.conjugated);
    Sums<Vectors> sums;
#pragma GCC unroll 24
    for (Pack<R>& sum : sums) sum.re = hn::Zero(d);

    constexpr Index unrolled = Ragged ? 1 : 16 / width / E::parts;
    const R* row = E::reals(b.data);
    const auto step = [&]() HWY_ATTR __attribute__((always_inline)) {
      std::array<Pack<R>, Vectors> left;
#pragma GCC unroll 3
      for (Index m = 0; m < Vectors; ++m)
        left[m].re = Ragged && m + 1 == Vectors ? E::load(a + (m * lanes), last) : E::load(a + (m * lanes));
#pragma GCC unroll 2
      for (Index p = 0; p < E::parts; ++p) {
#pragma GCC unroll 3
        for (Index m = 0; m < Vectors * p; ++m) left[m].re = E::turned(left[m].re, sign);
#pragma GCC unroll 8
        for (Index n = 0; n < width; ++n) {
          const auto right = hn::Set(d, row[(n == 0 ? 0 : offsets[n]) + p]);
#pragma GCC unroll 3
          for (Index m = 0; m < Vectors; ++m)
            sums[m + (n * Vectors)].re = fused<R>(left[m].re, right, sums[m + (n * Vectors)].re);
        }
      }
      a += pass.next_column;
      row += b.down * E::parts;
      if constexpr (width == 4) asm("" : "+r"(a), "+r"(row));  // Or each unrolled step gets pointers of its own.
    };
    Index k = 0;
#pragma GCC unroll 1
    for (Index col = 0; k + stretch <= pass.depth; k += stretch, ++col) {
      for (Index l = 0; l < stretch; l += line) __builtin_prefetch(ahead + ((k + l) * ahead_step), 0, 2);
      if (col < c.cols) {
        for (Index i = 0; i < Vectors * lanes; i += line) prefetch_for_write(&c(i, col));
        prefetch_for_write(&c(c.rows - 1, col));
      }
#pragma GCC unroll 1
      for (Index l = 0; l < stretch; l += unrolled) {
#pragma GCC unroll 8
        for (Index turn = 0; turn < unrolled; ++turn) step();
      }
    }
#pragma GCC unroll 1
    for (; k < pass.depth; ++k) step();
    return sums;
  }

  template <Index Vectors, bool Ragged>
  HWY_INLINE static void deliver(const Pass& pass, const Sums<Vectors>& sums, Part part, Block<T> c) {
    const T alpha = pass.alpha;
    const bool fresh = pass.beta == T{};
    if (part.first_row(c.cols - 1, c.rows) > 0 || part.end_row(0, c.rows) < c.rows || !(fresh || pass.beta == T{1})) {
      alignas(64) std::array<R, height * width * E::parts> memory;
      const Block<T> spilled{reinterpret_cast<T*>(memory.data()), c.rows, c.cols, height};
#pragma GCC unroll 24
      for (Index v = 0; v < Vectors * width; ++v) E::store(sums[v].re, &spilled(v % Vectors * lanes, v / Vectors));
      return deliver_part(alpha, spilled, pass.beta, part, c);
    }
    const auto last = E::first(c.rows - ((Vectors - 1) * lanes));
#pragma GCC unroll 24
    for (Index v = 0; v < Vectors * width; ++v) {
      if (v / Vectors == c.cols) return;
      T* const at = &c(v % Vectors * lanes, v / Vectors);
      const auto add = [&](auto... mask) HWY_ATTR __attribute__((always_inline)) {
        E::store(E::plus_product(fresh ? hn::Zero(Tag()) : E::load(at, mask...), sums[v].re, alpha), at, mask...);
      };
      Ragged&& v % Vectors == Vectors - 1 ? add(last) : add();
    }
  }

  HWY_NOINLINE static void deliver_part(T alpha, Block<const T> sums, T beta, Part part, Block<T> c) {
    for (Index j = 0; j < c.cols; ++j) {
      const Index first = part.first_row(j, c.rows);
      E::for_each_vector(part.end_row(j, c.rows) - first, [&](Index i, auto... mask) HWY_ATTR {
        T* const at = &c(first + i, j);
        const auto kept = beta == T{} ? hn::Zero(Tag()) : E::times(E::load(at, mask...), beta);
        E::store(E::plus_product(kept, E::load(&sums(first + i, j), mask...), alpha), at, mask...);
      });
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
