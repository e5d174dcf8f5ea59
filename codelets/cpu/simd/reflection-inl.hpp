// The scalars of one Householder reflector. Included once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// Scales column j and `alpha` so that their largest part is near one. Returns the exponent that undoes it.
template <Scalar T>
HWY_NOINLINE int rescale(PaddedBlock<T> a, Index j, T& alpha) {
  using R = Real<T>;
  const std::span parts(reinterpret_cast<R*>(&alpha), PaddedBlock<T>::planes);
  const auto each_part = [&](const auto& visit) {
    for (Index p = 0; p < PaddedBlock<T>::planes; ++p) std::for_each_n(a.at(0, j) + (p * a.plane), a.rows, visit);
    std::ranges::for_each(parts, visit);
  };
  R most = 0;
  each_part([&](R x) { most = std::max(most, std::abs(x)); });
  if (most == 0 || !std::isfinite(most)) return 0;
  const int exponent = std::ilogb(most);
  each_part([&](R& x) { x = std::scalbn(x, -exponent); });
  return exponent;
}

/// A sum of squares does not tell, since it may underflow, and small rows must still be reflected.
template <Scalar T>
HWY_NOINLINE bool is_zero(PaddedBlock<T> a, Index j) {
  bool zero = true;
  for (Index i = 0; i < a.rows; ++i) zero &= a.get(i, j) == T{0};
  return zero;
}

/// (I - tau v v^H)^H (alpha, x) = (beta, 0), with v = (1, x to_v) and a real beta.
template <Scalar T>
struct Reflection {
  using R = Real<T>;

  T tau = 0;
  T to_v = 0;
  T beta;

  /// Whether a sum of squares has lost nothing, so that neither has a product with another column.
  HWY_INLINE static bool is_in_range(R squares) {
    constexpr R least = std::same_as<R, float> ? 0x1p-80 : 0x1p-600;
    constexpr R most = std::same_as<R, float> ? 0x1p100 : 0x1p600;
    return squares > least && squares < most;
  }

  /// From the sum of the squares of `alpha` and x, which is in range.
  HWY_INLINE Reflection(T alpha, R total) {
    const R length = -std::copysign(std::sqrt(total), std::real(alpha));
    tau = (length - alpha) / length;
    to_v = is_complex<T> ? conjugate(alpha - length) / std::norm(alpha - length) : R{1} / (alpha - length);
    beta = length;
  }

  /// For x in column j, whose sum of squares is in `squares`. Where that is of no use, x is scaled, and `again` is to
  /// take the sum anew.
  HWY_INLINE Reflection(PaddedBlock<T> x, Index j, T alpha, const T& squares, const auto& again) : beta(alpha) {
    int exponent = 0;
    if (!is_in_range(std::norm(alpha) + std::real(squares))) {
      exponent = rescale(x, j, alpha);
      again();
    }
    if (std::real(squares) == 0 && std::imag(alpha) == 0 && is_zero(x, j)) return;
    *this = Reflection(alpha, std::norm(alpha) + std::real(squares));
    if (exponent != 0) beta = std::scalbn(std::real(beta), exponent);
  }
};

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
