// Sums of products in several times the working precision, after Ogita, Rump and Oishi.

/// Each word gathers the rounding errors of the one before it, so only the last one loses any.
template <class V, int Words>
class LongSum {
 public:
  using N = RealPart<V>;

  TEGULA_DEVICE explicit LongSum(V first) {
    for (int w = 0; w < Words; ++w) words_[w] = w == 0 ? first : from_real<V>(0);
  }

  TEGULA_DEVICE void add(V term, int first_word = 0) {
    for (int w = first_word; w < Words - 1; ++w) two_sum(words_[w], term);
    words_[Words - 1] = words_[Words - 1] + term;
    if constexpr (Words > 2) roundings_ = roundings_ + abs1(words_[Words - 1]);
  }

  TEGULA_DEVICE void add_product(V a, V b) {
    add_multiple(real(a), b);
    if constexpr (has_imaginary_part<V>) add_multiple(a.im, V{-b.im, b.re});
  }

  /// Moves the weight of the sum into its first word, and returns that.
  TEGULA_DEVICE V round() {
    for (int pass = 1; pass < Words; ++pass) {
      for (int w = Words - 1; w > 0; --w) two_sum(words_[w - 1], words_[w]);
    }
    return words_[0];
  }

  /// Bounds the distance of the first word from the exact sum, unless a product underflowed.
  [[nodiscard]] TEGULA_DEVICE N uncertainty() const {
    static_assert(Words > 2, "doubled precision does not count its roundings");
    N sum = roundings_ * Format<N>::epsilon;
    for (int w = 1; w < Words; ++w) sum += abs1(words_[w]);
    return sum;
  }

 private:
  /// Knuth's: leaves the rounded sum in a, and its error in b.
  TEGULA_DEVICE static void two_sum(V& a, V& b) {
    const V sum = a + b;
    const V taken = sum - a;
    b = (a - (sum - taken)) + (b - taken);
    a = sum;
  }

  /// A compiler could contract a plain product into the two-sum, which would then no longer be exact.
  TEGULA_DEVICE void add_multiple(N a, V b) {
    const V product = fused_parts(a, b, from_real<V>(0));
    add(product);
    add(fused_parts(a, b, -product), 1);
  }

  TEGULA_DEVICE static V fused_parts(N a, V b, V c) {
    if constexpr (has_imaginary_part<V>) {
      return {fused(a, b.re, c.re), fused(a, b.im, c.im)};
    } else {
      return fused(a, b, c);
    }
  }

  V words_[Words];  // NOLINT(*-c-arrays): for devices too.
  N roundings_ = 0;
};
