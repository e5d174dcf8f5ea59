// The second pass of a solve, for the few matrices whose solution the first could not prove right. Not for lanes.
//
// It eliminates in double precision, refines, and bounds the error of each unknown. If one is not right, it eliminates
// again with the pivots that suit this solution, as Skeel proposed. A matrix is singular if no attempt can prove that
// all matrices within a rounding of each of its entries have full rank. No choice of units changes that test.

template <class E>
using InDouble = std::conditional_t<has_imaginary_part<E>, Complex<double>, double>;

template <class R>
TEGULA_DEVICE bool is_hard(Block<R> findings, Index matrix) {
  return findings(SmallJob::status_row, matrix) == static_cast<R>(static_cast<int>(Status::not_converged));
}

template <class G>
class HardSystem {
 public:
  using V = typename G::Value;
  using N = typename G::Number;
  using F = Format<N>;
  using Finding = typename Frame<G>::Finding;

  /// For one right-hand side.
  struct Outcome {
    Status status = Status::singular;
    N error_bound = F::infinity;
    N backward_error = 1;
  };

  TEGULA_DEVICE explicit HardSystem(Frame<G>& frame) : frame_(&frame) {
    // The scaling must not push an entry, or what doubled precision makes of it, out of range.
    const auto depth = [](V entry, N lowering) { return is_zero(entry) ? 0 : lowering - exponent_of(entry); };
    const N of_a = frame.largest(
        m_, system_.n, [&](int i, int j) { return depth(system_.a(i, j), system_.of_row(i) + system_.of_column(j)); });
    const N of_b = frame.largest(system_.b.rows, x_.cols,
                                 [&](int i, int c) { return depth(system_.b(i, c), system_.of_b(i, c)); });
    larger(of_a, of_b) > F::top - (3 * F::fraction) ? system_.keep_units() : system_.equilibrate();
    frame.group.each(z_.rows, [&](int i) { weights_[i] = 1; });
  }

  [[nodiscard]] TEGULA_DEVICE Small<V> x() const { return x_; }

  /// Fills column c of X. It starts with the factors that the last column left.
  TEGULA_DEVICE Outcome solve(int c) {
    constexpr int attempts = 6;
    const double asked = frame_->job.least_rcond;
    const N tolerance = asked < 0 ? rounding : smaller(rounding, asked);
    Outcome best;
    bool regular = false;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (attempt > 0) choose_weights((attempt == attempts / 2 && best.status != Status::ok) || !factored_);
      if (attempt > 0 || !factored_) factored_ = factors_.factor(weights_, tolerance);
      if (!factored_) continue;
      const bool settled = refine(c, regular);
      regular = bound_errors(true);
      if (!regular) continue;
      const Outcome outcome = judge(c, settled);
      if (outcome.error_bound > larger(best.error_bound, 2 * rounding)) continue;
      best = outcome;
      best.backward_error = keep(c);
      const bool right = best.error_bound < 2 * rounding || (settled && best.error_bound == 1);
      if (right && best.backward_error < 2 * rounding && (settled || attempt > 0)) break;
    }
    return best;
  }

 private:
  static constexpr N rounding = Augmented<G>::rounding;
  static constexpr N cubed_rounding = F::epsilon * F::epsilon * F::epsilon;

  /// With four words, an unknown can cancel to a cubed rounding of its terms and still be found.
  using Sum = LongSum<V, 4>;
  static_assert(sizeof(Sum) <= 5 * sizeof(V));

  /// Keeps the sum of all corrections and its residual in long sums, and so is not held up by the rounding of z. Goes
  /// on while the error of any unknown matters, and shrinks. It starts at zero or `from_z`, and returns whether every
  /// unknown has settled, if only at zero.
  [[nodiscard]] TEGULA_DEVICE bool refine(int c, bool from_z) const {
    constexpr int most_steps = 100;
    const G& group = frame_->group;
    group.each(z_.rows, [&](int i) {
      solution_[i] = Sum(from_real<V>(0));
      residual_[i] = Sum(system_.side(i, c));
      least_errors_[i] = F::infinity;
    });
    const auto is_accurate = [&](int i) { return errors_[i] < rounding / 16 * abs1(z_(i, 0)); };
    for (int step = 0; step < most_steps; ++step) {
      const bool restarts = from_z && step == 0;
      group.each(z_.rows, [&](int i) { d_(i, 0) = restarts ? z_(i, 0) : residual_[i].round(); });
      if (!restarts) factors_.solve(d_.data);
      group.each(z_.rows, [&](int i) {
        if (i < system_.equations) system_.subtract_row(residual_[i], i, d_.data, [](V, int) {});
        solution_[i].add(d_(i, 0));
        z_(i, 0) = solution_[i].round();
      });
      (void)bound_errors(false);
      const bool goes_on = for_some_unknown([&](int i) {
        const bool shrinks = errors_[i] < 0.8 * least_errors_[i];
        if (shrinks && step > 0) least_errors_[i] = errors_[i];
        return shrinks && !is_accurate(i);
      });
      if (!goes_on) break;
    }
    system_.find_residuals(c, z_, d_, terms_);
    bound_inverse(sensitivities_, false, [&](int i) { return terms_(i, 0) + (16 * F::least / cubed_rounding); });
    return !for_some_unknown(
        [&](int i) { return !(is_accurate(i) || errors_[i] < cubed_rounding * sensitivities_[i]); });
  }

  template <class Holds>
  [[nodiscard]] TEGULA_DEVICE bool for_some_unknown(const Holds& holds) const {
    return frame_->largest(x_.rows, 1, [&](int i, int) { return holds(first_ + i) ? N(1) : N(0); }) > 0;
  }

  template <class Side>
  TEGULA_DEVICE bool bound_inverse(N* result, bool proven, const Side& side) const {
    frame_->group.each(z_.rows, [&](int i) { sides_[i] = i < system_.equations ? side(i) : 0; });
    return factors_.bound(sides_, result, spare_, proven);
  }

  /// Those of the long sums. The least normal number covers all underflows. Only a `proven` bound can fail.
  [[nodiscard]] TEGULA_DEVICE bool bound_errors(bool proven) const {
    return bound_inverse(errors_, proven, [&](int i) {
      const N size = abs1(residual_[i].round());
      return size + residual_[i].uncertainty() + F::least;
    });
  }

  /// Makes zero of each unknown that is within its error of zero.
  [[nodiscard]] TEGULA_DEVICE Outcome judge(int c, bool settled) const {
    frame_->group.each(z_.rows, [&](int i) {
      errors_[i] = (2 * errors_[i]) + solution_[i].uncertainty();
      if (abs1(z_(i, 0)) > errors_[i]) return;
      errors_[i] *= 2;
      z_(i, 0) = from_real<V>(0);
    });
    const N unit = frame_->highest(x_.rows, 1, [&](int i, int) {
      return exponent_of(abs1(z_(first_ + i, 0)) + errors_[first_ + i]) + system_.of_x(i, c);
    });
    const auto largest_of_x = [&](const auto& size) {
      return frame_->largest(x_.rows, 1,
                             [&](int i, int) { return Shift(system_.of_x(i, c) - unit)(size(first_ + i)); });
    };
    const N size = largest_of_x([&](int i) { return abs1(z_(i, 0)); });
    const N error = largest_of_x([&](int i) { return errors_[i]; });
    if (frame_->largest(system_.b.rows, 1, [&](int i, int) { return abs1(system_.b(i, c)); }) == 0)
      return {Status::ok, 0};
    if (size == 0) return {settled ? Status::ok : Status::not_converged, 1};
    const N underflow = Shift(N(2 - Format<Finding>::top - Format<Finding>::fraction) - unit)(N(1));
    return {error < root(rounding) * size ? Status::ok : Status::not_converged,
            relative_bound(error + underflow, size) + rounding};
  }

  /// Rounds z to the caller's type and range, and returns the backward error of that.
  [[nodiscard]] TEGULA_DEVICE N keep(int c) const {
    frame_->group.each(x_.rows, [&](int i) {
      const V entry = Shift(system_.of_x(i, c))(z_(first_ + i, 0));
      x_(i, c) = from_parts<V>(static_cast<Finding>(real(entry)), static_cast<Finding>(imag(entry)));
      z_(first_ + i, 0) = Shift(-system_.of_x(i, c))(x_(i, c));
    });
    system_.find_residuals(c, z_, d_, terms_);
    return system_.backward_error(z_, d_, terms_);
  }

  /// A column of M weighs as much as its unknown, and a row of a square M as little as its terms are large. `afresh`,
  /// the weights are those of the caller's units instead.
  TEGULA_DEVICE void choose_weights(bool afresh) const {
    const G& group = frame_->group;
    group.each(system_.n, [&](int j) {
      const N size = abs1(z_(m_ + j, 0)) + (F::epsilon * sensitivities_[m_ + j]);
      weights_[m_ + j] = afresh ? Shift(system_.of_column(j))(N(1)) : size;
    });
    group.each(m_, [&](int i) {
      N sum = 0;
      for (int j = 0; j < system_.n; ++j) sum += abs1(system_.a(i, j)) * weights_[m_ + j];
      weights_[i] = afresh || !system_.square ? Shift(system_.of_row(i))(N(1)) : 1 / (sum + F::least);
    });
  }

  Frame<G>* frame_;
  Augmented<G> system_{*frame_};
  Small<V> x_ = frame_->padded();
  int m_ = system_.m;
  int first_ = system_.first_wanted;
  // Vectors with an entry for each unknown or equation of the augmented system.
  Small<V> values_ = frame_->padded();
  Small<V> z_ = values_.leading(values_.rows, 1);
  Small<V> d_ = values_.from(0, 1).leading(values_.rows, 1);
  Sum* solution_ = reinterpret_cast<Sum*>(&values_(0, 2));
  Sum* residual_ = reinterpret_cast<Sum*>(&values_(0, 7));
  Small<N> numbers_ = frame_->template padded<N>();
  Small<N> terms_ = numbers_;
  N* least_errors_ = &numbers_(0, 1);
  N* sides_ = &numbers_(0, 2);
  N* errors_ = &numbers_(0, 3);
  N* sensitivities_ = &numbers_(0, 4);  ///< What a relative change of one in each term can do to an unknown.
  N* weights_ = &numbers_(0, 5);
  N* spare_ = &numbers_(0, 6);
  Elimination<G> factors_{*frame_, system_.a};
  bool factored_ = false;
};

template <class G>
TEGULA_DEVICE void solve_hard_system(Frame<G> frame) {
  using N = typename G::Number;
  const auto earlier = [&](int value) -> N {
    return frame.chunk.findings(SmallJob::first_value_row + value, frame.group.matrix);
  };
  N found[SmallJob::solve_values] = {earlier(SmallJob::rcond), 0, 0};  // NOLINT(*-c-arrays): for devices too.
  const N earlier_bound = earlier(SmallJob::error_bound);
  HardSystem<G> system(frame);
  for (int c = 0; c < system.x().cols && !frame.is_lost(); ++c) {
    const auto outcome = system.solve(c);
    frame.fail(outcome.status != Status::ok, outcome.status);
    found[SmallJob::error_bound] = larger(found[SmallJob::error_bound], outcome.error_bound);
    found[SmallJob::backward_error] = larger(found[SmallJob::backward_error], outcome.backward_error);
  }
  if (!frame.is_lost()) frame.expect_finite(system.x(), Status::overflow);
  if (!frame.is_ok() && earlier_bound < root(N(Augmented<G>::rounding))) {
    // The first pass has proved that the rank is full, and that its X has most of its digits.
    const N ok = static_cast<int>(Status::ok);
    frame.group.each(1, [&](int) { frame.group.store(frame.chunk.findings, SmallJob::status_row, ok); });
    return;
  }
  frame.write_findings(found);
  frame.write(frame.chunk.x, frame.job.x, system.x());
}
