// Applies the reflectors of a bulge chase (see `codelets/cuda/sweeps.hpp`). Included once per instruction set.
//
// The reflectors of successive sweeps at one step are each a row lower than the last. A block of many would be mostly
// zeros, so four are taken at a time, and no zero is multiplied. Vectors run along the rows of a copy of C, so that
// nothing is summed across lanes, and the rows in work stay in L1 as they slide upwards.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class Sweeps {
 public:
  static void apply(Index bandwidth, Block<const T> reflectors, Block<T> c) {
    const Sweeps sweeps(bandwidth, reflectors, c.rows);
    const Index height = c.rows + bandwidth + (2 * depth);
    const auto memory = aligned<R>(strips * height * row_size);
    const auto strip = [&](Index k) { return memory.get() + (((k * height) + depth) * row_size); };

    for (Index first = 0; first < c.cols; first += strips * width) {
      const Index count = std::min(strips, round_up(c.cols - first, width) / width);
      const auto part = [&](Index k) {
        return c.col_range(first + (k * width), std::min(width, c.cols - first - (k * width)));
      };
      for (Index k = 0; k < count; ++k) pack(part(k), strip(k), height - depth);
      for (const Group& group : sweeps.groups_) {
        const auto* ahead =
            reinterpret_cast<const char*>((&group == &sweeps.groups_.back() ? group : (&group)[1]).v[0]);
        const Index share = round_up(depth * bandwidth * Index{sizeof(T)} / count, 64);
        for (Index k = 0; k < count; ++k, ahead += share) {
          for (Index at = 0; at < share; at += 64) __builtin_prefetch(ahead + at);
          reflect(group, bandwidth, strip(k) + (group.row * row_size));
        }
      }
      for (Index k = 0; k < count; ++k) unpack(strip(k), part(k));
    }
  }

 private:
  using R = Real<T>;
  using Tag = typename Pack<T>::Tag;
  static constexpr Index lanes = Pack<T>::lanes;
  static constexpr Index depth = 4;
  static constexpr Index vectors = is_complex<T> ? 1 : 3;
  static constexpr Index width = vectors * lanes;  ///< The columns of a strip.
  static constexpr Index row_size = PaddedBlock<T>::planes * width;
  /// Their windows fill two thirds of L1, and share the cost of fetching a reflector.
  static constexpr Index strips = std::max<Index>(384 / (row_size * Index{sizeof(R)}), 1);
  using Row = std::array<Pack<T>, vectors>;

  /// I - V T V^H. Reflector k starts k rows below `row`.
  struct Group {
    Index row;
    std::array<const T*, depth> v;
    std::array<T, depth * depth> t;
  };

  Sweeps(Index b, Block<const T> reflectors, Index rows) {
    const Index count = reflectors.rows / b;
    groups_.reserve(static_cast<std::size_t>(reflectors.cols * round_up(count, depth) / depth));
    for (Index j = 0; j < reflectors.cols; ++j) {
      const Index defined = std::min(count, rows - (j * b));
      for (Index s = round_up(defined, depth) - depth; s >= 0; s -= depth) {
        Group& group = groups_.emplace_back(Group{s + (j * b), {}, {}});
        const Block<T> t{group.t.data(), depth, depth, depth};
        for (Index k = 0; k < depth; ++k) {
          const T* const v = group.v[k] = s + k < defined ? &reflectors((s + k) * b, j) : identity_.data();
          for (Index l = 0; l < k; ++l) {
            const T* const overlap = group.v[l] + (k - l);
            t(l, k) = conjugate(*overlap) + dot(overlap + 1, v + 1, b - 1 - (k - l));
          }
          extend_triangular_factor(t, k, *v);
        }
      }
    }
  }

  /// x^H y
  HWY_INLINE static T dot(const T* x, const T* y, Index count) {
    const Tag d;
    constexpr Index step = is_complex<T> ? lanes / 2 : lanes;
    T sum{};
    Index i = 0;
    if constexpr (step > 0) {
      Pack<T> sums{};
      for (; i + step <= count; i += step) {
        const auto xs = hn::LoadU(d, reinterpret_cast<const R*>(x + i));
        const auto ys = hn::LoadU(d, reinterpret_cast<const R*>(y + i));
        sums.re = hn::MulAdd(xs, ys, sums.re);
        if constexpr (is_complex<T>) sums.im = hn::MulAdd(hn::OddEven(hn::Neg(xs), xs), hn::Reverse2(d, ys), sums.im);
      }
      sum = sums.sum();
    }
    for (; i < count; ++i) sum += conjugate(x[i]) * y[i];
    return sum;
  }

  static void pack(Block<const T> c, R* HWY_RESTRICT strip, Index rows) {
    std::fill(strip + (c.cols < width ? 0 : c.rows * row_size), strip + (rows * row_size), R{0});
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.cols; ++j) row(strip, i).set(j, 0, c(i, j));
    }
  }

  static void unpack(R* HWY_RESTRICT strip, Block<T> c) {
    for (Index i = 0; i < c.rows; ++i) {
      for (Index j = 0; j < c.cols; ++j) c(i, j) = row(strip, i).get(j, 0);
    }
  }

  HWY_INLINE static PaddedBlock<T> row(R* strip, Index i) { return {strip + (i * row_size), width, width}; }

  HWY_INLINE static Row load(R* strip, Index i) {
    Row z;
#pragma GCC unroll 3
    for (Index m = 0; m < vectors; ++m) z[m] = row(strip, i).load(m * lanes, 0);
    return z;
  }

  /// Calls `visit(i, first, end)` for each row, with the reflectors that have an entry there, their ones left out.
  HWY_INLINE static void each_row(Index b, const auto& visit) {
#pragma GCC unroll 4
    for (Index i = 0; i < depth; ++i) visit(i, 0, i);
#pragma GCC unroll 1
    for (Index i = depth; i < b; i += 2) {
      visit(i, 0, depth);
      visit(i + 1, 0, depth);
    }
#pragma GCC unroll 4
    for (Index k = 1; k < depth; ++k) visit(b + k - 1, k, depth);
  }

  HWY_NOINLINE static void reflect(const Group& group, Index b, R* strip) {
    for (Index at = 0; at < depth * row_size; at += 64 / Index{sizeof(R)}) __builtin_prefetch(strip - at - 1, 1);
    const std::array<const T*, depth> v = group.v;
    std::array<Row, depth> w;
    each_row(b, [&](Index i, Index first, Index end) HWY_ATTR __attribute__((always_inline)) {
      const Row z = load(strip, i);
      if (end < depth) w[end] = z;
#pragma GCC unroll 4
      for (Index k = first; k < end; ++k) {
        const Pack<T> entry = Pack<T>::of(v[k][i - k]);
#pragma GCC unroll 3
        for (Index m = 0; m < vectors; ++m) w[k][m].template accumulate<true>(entry, z[m]);
      }
    });

#pragma GCC unroll 4
    for (Index k = 0; k < depth; ++k) {
#pragma GCC unroll 3
      for (Index m = 0; m < vectors; ++m) {
        w[k][m] = w[k][m].times(Pack<T>::of(-group.t[k + (k * depth)]));
#pragma GCC unroll 4
        for (Index l = k + 1; l < depth; ++l) w[k][m].subtract_product(w[l][m], Pack<T>::of(group.t[k + (l * depth)]));
      }
    }

    each_row(b, [&](Index i, Index first, Index end) HWY_ATTR __attribute__((always_inline)) {
      Row z = load(strip, i);
#pragma GCC unroll 4
      for (Index k = first; k < end; ++k) {
        const Pack<T> entry = Pack<T>::of(v[k][i - k]);
#pragma GCC unroll 3
        for (Index m = 0; m < vectors; ++m) z[m].template accumulate<false>(entry, w[k][m]);
      }
#pragma GCC unroll 3
      for (Index m = 0; m < vectors; ++m) row(strip, i).store(m * lanes, 0, end < depth ? z[m].plus(w[end][m]) : z[m]);
    });
  }

  std::array<T, Band::widest> identity_{};  ///< A reflector that does nothing.
  std::vector<Group> groups_;               ///< In the order in which they are applied.
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
