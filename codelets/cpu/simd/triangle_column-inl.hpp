// A triangle and one column. Included once per instruction set.
//
// A BLAS makes a call for each entry of the column, which for a small triangle is most of the time. Even a call for
// each corner would be a third of it.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

template <Scalar T>
class TriangleColumn {
 public:
  static void run(bool inverse, Uplo uplo, Op op, Diagonal diagonal, Block<const T> a, Block<T> x) {
    (inverse ? sweep<true> : sweep<false>)(uplo, op, diagonal == Diagonal::unit, a, x);
  }

 private:
  /// The columns that `gemv` takes in one pass.
  static constexpr Index corner_order = 8;

  template <bool Inverse>
  HWY_FLATTEN static void sweep(Uplo uplo, Op op, bool unit, Block<const T> a, Block<T> x) {
    const bool across = op != Op::none;
    const MatrixVector<T> product({.across = across, .conjugate = op == Op::adjoint, .subtract = Inverse});
    const bool lower = (uplo == Uplo::lower) != across;
    const Index n = x.rows;
    const Index last = (n - 1) / corner_order * corner_order;
    for (Index step = 0; step <= last; step += corner_order) {
      const Index j = lower == Inverse ? step : last - step;
      const Index width = std::min(corner_order, n - j);
      const Index first = uplo == Uplo::lower ? j + width : 0;
      const Block<const T> beside = a.block(first, j, uplo == Uplo::lower ? n - first : j, width);
      const auto add_beside = [&]() HWY_ATTR {
        if (beside.rows > 0) product.add(beside, &x(across ? first : j, 0), &x(across ? j : first, 0));
      };
      const auto corner = [&](auto order) HWY_ATTR {
        const Strided<T> block = Strided<T>::of(op, a).from(j, j);
        apply_corner<Inverse>(lower ? block : block.reversed(width), unit, order, &x(lower ? j : j + width - 1, 0),
                              lower ? 1 : -1);
      };
      if (across == Inverse) add_beside();
      width == corner_order ? corner(std::integral_constant<Index, corner_order>()) : corner(width);
      if (across != Inverse) add_beside();
    }
  }

  /// For a lower triangle, and an x whose entries lie `step` apart.
  template <bool Inverse>
  static void apply_corner(Strided<T> a, bool unit, auto size, T* x, Index step) {
    const Index order = size;  // A constant, unless the corner is the last.
    std::array<T, corner_order> known;
#pragma GCC unroll 8
    for (Index i = 0; i < order; ++i) {
      T value = known[i] = x[i * step];
      if (!Inverse && !unit) value *= a(i, i);
#pragma GCC unroll 8
      for (Index k = 0; k < i; ++k) value += (Inverse ? -a(i, k) : a(i, k)) * known[k];
      if (Inverse) known[i] = value = unit ? value : value / a(i, i);
      x[i * step] = value;
    }
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
