// The O(k^2) work of a merge in divide and conquer (see `codelets/cpu/spectral.hpp`). Included once per instruction
// set.

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::simd::HWY_NAMESPACE {

/// The root of f(x) = 1 + sum of weights[i]^2 / (gap(poles[i], origin) - x) that follows one pole.
class SecularRoot {
 public:
  /// Returns the nearest pole, and the offset from it.
  static std::pair<double, double> find(const Cauchy& m, Index pole) {
    const double* const poles = m.poles.data();
    const Index count = std::ssize(m.poles);
    if (count == 1) return {poles[0], m.weights[0] * m.weights[0]};
    if (pole == count - 1) {
      const double bound = std::inner_product(m.weights.begin(), m.weights.end(), m.weights.begin(), 0.0);
      const SecularRoot root(m, pole, pole - 1);
      return {poles[pole], root.refine(2 * bound, bound, root.evaluate(bound))};
    }
    const double half = gap(m.squared, poles[pole + 1], poles[pole]) / 2;
    const SecularRoot left(m, pole, pole + 1);
    const Value middle = left.evaluate(half);
    if (middle.f() >= 0) return {poles[pole], left.refine(half, half, middle)};
    return {poles[pole + 1], SecularRoot(m, pole + 1, pole).refine(-half, -half, {middle.far, middle.near})};
  }

 private:
  struct Sum {
    double value = 0;
    double slope = 0;
  };
  /// The terms of the origin and the poles behind it, and those of the other pole and those behind that.
  struct Value {
    Sum near;
    Sum far;
    [[nodiscard]] double f() const { return 1 + near.value + far.value; }
  };

  SecularRoot(const Cauchy& m, Index origin, Index other) : m_(&m), origin_(origin), other_(other) {}

  /// The root lies between zero and `limit`. Each step solves a model with two poles that matches f and its slope (Li,
  /// 1993). The origin's weight there is either its own or that of all terms on its side, whichever is converging.
  /// Should neither, every other step halves the doubles in the bracket, so the steps are bounded.
  [[nodiscard]] double refine(double limit, double x, Value value) const {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    constexpr int patience = 12;
    const double other = gap(m_->squared, m_->poles[other_], m_->poles[origin_]);
    const double own = m_->weights[origin_] * m_->weights[origin_];
    const bool outside = (other > 0) != (limit > 0);
    double inner = std::copysign(0x1p-700, limit);
    double outer = limit;
    bool lumped = false;

    for (int step = 0; step < patience + (2 * 64); ++step) {
      const double f = value.f();
      if (std::abs(f) <= 2 * epsilon * (1 + std::abs(value.near.value) + std::abs(value.far.value))) return x;
      ((f > 0) == (limit > 0) ? outer : inner) = x;

      // The model is c - s / x + t / (other - x).
      const double s = lumped ? x * x * value.near.slope : own;
      const double slope = value.far.slope + (lumped ? 0 : std::max(value.near.slope - (own / (x * x)), 0.0));
      const double c = f + (s / x) - ((other - x) * slope);
      const double a = (c * other) + s + ((other - x) * (other - x) * slope);
      const double root = std::copysign(std::sqrt(std::abs((a * a) - (4 * c * s * other))), a);
      double next = (a > 0) == outside ? (a + root) / (2 * c) : 2 * s * other / (a + root);

      if (std::abs(next - x) <= 2 * epsilon * std::abs(x)) return x;
      const bool inside = (next - inner) / (outer - inner) > 0 && (outer - next) / (outer - inner) > 0;
      if (!inside || (step >= patience && step % 2 == 0)) {
        next = std::bit_cast<double>(
            std::midpoint(std::bit_cast<std::uint64_t>(inner), std::bit_cast<std::uint64_t>(outer)));
        if ((next == inner || next == outer) && std::isfinite(f)) return x;
      }
      x = next;
      value = evaluate(x);
      if (std::abs(value.f()) > std::abs(f) / 10) lumped = !lumped;
    }
    throw NumericalError("divide and conquer did not converge: a secular equation has no root where it must");
  }

  [[nodiscard]] Value evaluate(double x) const {
    const Index split = std::max(origin_, other_);
    const Sum before = m_->squared ? sum<true>(0, split, x) : sum<false>(0, split, x);
    const Sum after =
        m_->squared ? sum<true>(split, std::ssize(m_->poles), x) : sum<false>(split, std::ssize(m_->poles), x);
    return origin_ < other_ ? Value{before, after} : Value{after, before};
  }

  template <bool Squared>
  [[nodiscard]] HWY_INLINE Sum sum(Index first, Index end, double x) const {
    const hn::ScalableTag<double> d;
    constexpr Index lanes = Pack<double>::lanes;
    const double* const poles = m_->poles.data();
    const double* const weights = m_->weights.data();
    const auto origin = hn::Set(d, poles[origin_]);
    auto values = hn::Zero(d);
    auto slopes = hn::Zero(d);
    Index i = first;
    for (; i + lanes <= end; i += lanes) {
      const auto pole = hn::LoadU(d, poles + i);
      const auto weight = hn::LoadU(d, weights + i);
      const auto distance = Squared ? hn::Mul(hn::Sub(pole, origin), hn::Add(pole, origin)) : hn::Sub(pole, origin);
      const auto ratio = hn::Div(weight, hn::Sub(distance, hn::Set(d, x)));
      values = hn::MulAdd(ratio, weight, values);
      slopes = hn::MulAdd(ratio, ratio, slopes);
    }
    Sum total{hn::GetLane(hn::SumOfLanes(d, values)), hn::GetLane(hn::SumOfLanes(d, slopes))};
    for (; i < end; ++i) {
      const double ratio = weights[i] / (gap(Squared, poles[i], poles[origin_]) - x);
      total = {total.value + (ratio * weights[i]), total.slope + (ratio * ratio)};
    }
    return total;
  }

  const Cauchy* m_;
  Index origin_;
  Index other_;
};

inline void find_roots(const Cauchy& m, Index first, Block<double> out) {
  for (Index j = 0; j < out.rows; ++j) std::tie(out(j, 0), out(j, 1)) = SecularRoot::find(m, first + j);
}

// The inner loops below have no dependence between their turns, so the compiler makes vectors of them.

inline void refit_weights(const Cauchy& m, Index first, Block<double> out) {
  const bool squared = m.squared;
  const double* HWY_RESTRICT const poles = m.poles.data() + first;
  double* HWY_RESTRICT const products = out.data;
  std::fill_n(products, out.rows, 1.0);
  for (Index j = 0; j < std::ssize(m.poles); ++j) {
    const double pole = m.poles[j];
    const double origin = m.origins[j];
    const double offset = m.offsets[j];
    const Index own = j - first;
    const auto rows = [&](Index begin, Index end) HWY_ATTR {
      for (Index i = begin; i < end; ++i)
        products[i] *= (gap(squared, poles[i], origin) - offset) / gap(squared, poles[i], pole);
    };
    rows(0, std::min(own, out.rows));
    if (own >= 0 && own < out.rows) products[own] *= offset - gap(squared, pole, origin);
    rows(std::max<Index>(own + 1, 0), out.rows);
  }
  for (Index i = 0; i < out.rows; ++i) products[i] = std::copysign(std::sqrt(products[i]), m.weights[first + i]);
}

inline void sum_columns(const Cauchy& m, Block<const double> rows, Index first, Block<double> out) {
  const bool squared = m.squared;
  const double* const origins = m.origins.data() + first;
  const double* const offsets = m.offsets.data() + first;
  for (Index k = 0; k < 4; ++k) std::fill_n(&out(0, k), out.rows, 0.0);
  for (Index i = 0; i < rows.rows; ++i) {
    const double pole = m.poles[i];
    const double weight = m.weights[i];
    const double top = rows(i, 0);
    const double bottom = rows(i, 1);
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index j = 0; j < out.rows; ++j) {
      const double entry = weight / (gap(squared, pole, origins[j]) - offsets[j]);
      out(j, 0) += top * entry;
      out(j, 1) += bottom * entry;
      out(j, 2) += entry * entry;
      out(j, 3) += (pole * entry) * (pole * entry);
    }
  }
}

template <std::floating_point R>
void generate(const Cauchy& m, Index row, const Cauchy& roots, Index col, Block<R> out) {
  const bool squared = m.squared;
  const double* HWY_RESTRICT const poles = m.poles.data() + row;
  const double* HWY_RESTRICT const weights = m.weights.data() + row;
  for (Index j = 0; j < out.cols; ++j) {
    const double origin = roots.origins[col + j];
    const double offset = roots.offsets[col + j];
    const double scale = roots.scales[col + j];
    R* HWY_RESTRICT const column = &out(0, j);
    for (Index i = 0; i < out.rows; ++i)
      column[i] = static_cast<R>(weights[i] * scale / (gap(squared, poles[i], origin) - offset));
    if (m.plain_first_row && row == 0) column[0] = static_cast<R>(weights[0] * scale);
  }
}

}  // namespace tegula::detail::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
