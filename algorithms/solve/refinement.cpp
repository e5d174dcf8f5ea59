#include "algorithms/solve/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/parts/converted.hpp"
#include "algorithms/parts/generators.hpp"
#include "algorithms/parts/tuning.hpp"
#include "algorithms/scaling/safe_scaling.hpp"
#include "algorithms/solve/condition.hpp"

namespace tegula::detail {
namespace {

/// Enough to gain all the digits of double precision at 0.4 a step.
constexpr int most_refinements = 40;

/// An unknown that keeps fewer than ten bits from step to step, when nothing improves any more, is noise about a zero.
constexpr double noise_about_zero = 1024;

template <Scalar T>
Future<Norms> largest_of(Graph& graph, const Tiled<T>& a, double expected) {
  return norms(graph, a, NormKind::largest, Axis::columns, {}, expected);
}

/// A bound on |x - x*| over both |x| and |x*|. If x is zero, x* either is too or has the relative error one.
double relative_bound(double error, double size) {
  if (size == 0) return error == 0 ? 0 : 1;
  return error < size ? error / (size - error) : std::numeric_limits<double>::infinity();
}

/// Notes whether any of three measures of a column has halved.
struct Progress {
  std::array<double, 3> least{HUGE_VAL, HUGE_VAL, HUGE_VAL};  ///< Binary logarithms.

  bool improves(const std::array<double, 3>& now) {
    bool any = false;
    for (std::size_t k = 0; k < now.size(); ++k) {
      if (!(now.at(k) + 1 <= least.at(k)) || now.at(k) == HUGE_VAL) continue;
      least.at(k) = now.at(k);
      any = true;
    }
    return any;
  }
};

}  // namespace

template <Scalar T>
struct Refinement<T>::Iterate {
  Residual<W> residual;
  Tiled<W> dz;
  // For each column:
  Exponents residual_size;  ///< Scaled as the factors are.
  Norms backward_error;
  Norms change;  ///< The largest relative one of an entry of X.
};

template <Scalar T>
typename Refinement<T>::Iterate Refinement<T>::step(const Tiled<W>& c, const Doubled<W>& z, double size_of_rest,
                                                    bool skips_zeros, double expected_error) const {
  Iterate now{system_->residual(c, z, size_of_rest), {}, {}, {}, {}};
  const Future<Norms> error = largest_of(*graph_, now.residual.error, expected_error);
  now.dz = factors_->solve(*graph_, now.residual.r, &now.residual_size);
  const Range x = system_->x_block();
  now.change = largest_of(*graph_,
                          relative_change(*graph_, rows_of(now.dz, x), rows_of(z.high, x),
                                          std::numeric_limits<Real<T>>::min(), skips_zeros),
                          expected_error)
                   .get();
  now.backward_error = error.get();
  return now;
}

template <Scalar T>
double Refinement<T>::size_of_rest(const Tiled<W>& z) const {
  if (system_->is_square()) return 0;
  Norms sizes = largest_parts(*graph_, rows_of(z, system_->b_block()), Axis::columns);
  std::erase_if(sizes, [](double size) { return size == 0 || std::isinf(size); });
  return sizes.empty() ? 0 : std::ranges::min(sizes);
}

template <Scalar T>
auto Refinement<T>::random(Index count, Range block, const Exponents& sizes, std::uint64_t seed) const -> Tiled<W> {
  const Tiled<W> z = block == system_->all() ? system_->template vectors<W>(count) : system_->template zeros<W>(count);
  generate(*graph_, rows_of(z, block), uniform<W>(scramble(seed)));
  scale(*graph_, rows_of(z, block), sizes, {});
  return z;
}

// The solution of K z = 0 is zero, so each z is the error. Its first step may be off if `units` are not those of the
// factors. Of a singular M, a share of order one stays.
template <Scalar T>
bool Refinement<T>::converges() const {
  constexpr Index samples = 2;
  const Range block = factors_->unknowns;
  const Tiled<W> zero = system_->template zeros<W>(samples);
  const Tiled<W> z = random(samples, block, factors_->units, 2);
  double before = std::numeric_limits<double>::infinity();
  for (int steps = 0; steps < most_refinements; ++steps) {
    const Tiled<W> dz = factors_->solve(*graph_, system_->residual(zero, {z, zero}).r);
    add(*graph_, rows_of(dz, block), rows_of(z, block));
    const Tiled<W> error = clone(*graph_, rows_of(z, block));
    scale(*graph_, error, -factors_->units, {});
    const double size = std::ranges::max(largest_of(*graph_, error, 0).get());
    if (size < 1e-3) return true;
    if (!(size < 0.4 * before)) return false;
    if (steps > 0) before = size;
  }
  return false;
}

template <Scalar T>
double Refinement<T>::residual_roundoff() const {
  return 4 * std::sqrt(static_cast<double>(system_->shape().rows)) * unit_roundoff<T> * unit_roundoff<W>;
}

template <Scalar T>
auto Refinement<T>::hidden_error(const Residual<W>& residual) const -> Tiled<W> {
  const Tiled<W> noise = random(residual.r.cols(), system_->all(), {}, 3);
  weigh_by_residual(*graph_, residual, residual_roundoff(), noise);
  return factors_->solve(*graph_, noise);
}

// It goes on while any column that has not settled improves in its residual, its backward error or its worst unknown.
// An unknown that should be zero only ever shrinks, so such are set to zero at the end, and one more step tests that.
// The r of least squares often has zeros, so there it is also tried as soon as X has settled.
template <Scalar T>
void Refinement<T>::refine_columns(const Tiled<W>& c, const Tiled<W>& start, Index first, int most_steps,
                                   Refined<T>& result) const {
  Graph& graph = *graph_;
  constexpr double u = unit_roundoff<T>;
  constexpr auto accurate = Accuracy::State::accurate;
  constexpr auto stalled = Accuracy::State::stalled;
  const auto count = static_cast<std::size_t>(c.cols());
  const Doubled<W> z{start, system_->template zeros<W>(c.cols())};
  const auto apply = [&](const Tiled<W>& dz, const Tiled<W>& before, bool zeros_in_x, bool zeros_in_rest) {
    const auto apply_to = [&](Range block, bool single, bool zeros) {
      correct(graph, rows_of(dz, block), rows_of(before, block), z.rows(block), single, zeros ? noise_about_zero : 0);
    };
    apply_to(system_->x_block(), !std::same_as<T, W>, zeros_in_x);
    if (!system_->is_square()) apply_to(system_->b_block(), false, zeros_in_rest);
  };
  if (!std::same_as<T, W>) {  // Its scaling may have left it beyond the range of T.
    const Tiled<W> zero = system_->template zeros<W>(c.cols());
    apply(zero, zero, false, false);
  }

  const double rest = size_of_rest(start);
  Iterate now = step(c, z, rest, false, 1);
  const Exponents first_size = now.residual_size;
  std::vector<Progress> progress(count);
  std::vector<bool> settled(count);
  Tiled<W> before = now.dz;
  bool tried_zeros = false;
  for (int steps = 0, idle = 0;; ++steps) {
    bool improved = false;
    for (std::size_t j = 0; j < count; ++j) {
      // An unknown that is tiny by cancellation keeps changing with the rounding of the residual.
      const bool only_rounding = now.backward_error[j] <= (idle == 2 ? u * std::sqrt(u) : residual_roundoff());
      const bool unchanged = now.change[j] <= u / 4 && now.backward_error[j] <= 4 * u;
      settled[j] = unchanged || (only_rounding && (now.change[j] < 1 / noise_about_zero || idle == 2));
      const double size = std::max<double>(now.residual_size[j], first_size[j] + std::log2(64 * u));
      const double error = std::log2(std::max(now.backward_error[j], u));
      improved |= progress[j].improves({size, error, std::log2(std::max(now.change[j], u / 16))}) && !settled[j];
    }
    result.steps = std::max(result.steps, steps);
    if (std::ranges::count(settled, false) == 0 || steps == most_steps || idle == 2) break;
    idle = improved ? 0 : idle + 1;
    const bool only_rest = steps > 0 && !tried_zeros && std::ranges::max(now.change) <= u / 4;
    tried_zeros |= only_rest;
    apply(now.dz, before, idle == 2, idle == 2 || only_rest);
    before = now.dz;
    now = step(c, z, rest, idle == 2, 0);
  }

  const Tiled<W> hidden = hidden_error(now.residual);
  const Tiled<W> x = system_->x_of(z.high, first);
  std::vector<Future<Norms>> measurements;
  measurements.push_back(largest_of(graph, x, 1));
  for (const Tiled<W>& each : {system_->x_of(z.low, first), system_->x_of(now.dz, first), system_->x_of(hidden, first),
                               now.residual.rounded_error})
    measurements.push_back(largest_of(graph, each, 0));
  std::vector<Norms> sizes(measurements.size());
  std::ranges::transform(measurements, sizes.begin(), [](const auto& each) { return each.get(); });
  for (std::size_t j = 0; j < count; ++j) {
    const double size = sizes[0][j];
    const double known = sizes[1][j] + (4 * sizes[2][j]);
    const double error = size == 0 ? known : known + (16 * sizes[3][j]) + (u * size) + 0x1p-1074;
    const double bound = relative_bound(error, size);
    const bool sharp = bound < std::max(1024 * u, std::cbrt(u * u)) || size == 0;
    const bool done = most_steps == 0 ? std::isfinite(now.backward_error[j]) : settled[j] && sharp;
    result.columns.push_back({bound, sizes[4][j], done ? accurate : (settled[j] ? Accuracy::State::settled : stalled)});
    if (done || !result.unsettled.empty()) continue;
    const auto column = static_cast<Index>(j);
    for (const Tiled<W>& each : {z.high, now.dz, hidden})
      result.unsettled.push_back(each.col_range(column, column + 1));
  }
  copy(graph, as_type<T>(graph, x), result.x.col_range(first, first + c.cols()));
}

// The probes are three columns, and random sums of all columns, each scaled to about one. An error in any column shows
// in the sums.
template <Scalar T>
bool Refinement<T>::solve_and_probe(Refined<T>& result) const {
  Graph& graph = *graph_;
  constexpr Index sums = 3;
  const Index k = system_->sides();
  const Tiled<T> c = system_->right_hand_sides({0, k});
  const Tiled<T> z = factors_->solve(graph, c);
  const Tiled<T> x = system_->x_of(z, 0);
  result.x = x;

  const std::array<Index, 3> picked{0, k / 2, k - 1};
  const Tiled<T> weights = allocate<T>(graph, {k, sums + std::ssize(picked)}, transposed(z.distribution()));
  const ColumnGenerator<T> noise = uniform<T>(scramble(4));
  generate<T>(graph, weights, [=](Index first, Index j, Index count, T* out) {
    noise(first, j, count, out);
    for (Index i = 0; i < count; ++i) {
      const auto sign = static_cast<Real<T>>(std::real(out[i]) < 0 ? -1 : 1);
      out[i] = j < sums ? (out[i] + sign) / Real<T>{2}
                        : T(first + i == picked.at(static_cast<std::size_t>(j - sums)) ? 1 : 0);
    }
  });
  const Norms sizes = largest_parts(graph, x, Axis::columns);
  scale(graph, weights.col_range(0, sums), normalising(sizes) + system_->side_exponents(), {});
  const auto probes = [&](const Tiled<T>& all) {
    const Tiled<T> product = system_->template vectors<T>(weights.cols());
    multiply<T>(graph, 1, {all}, {weights}, 0, product);
    return as_type<W>(graph, product);
  };

  const Doubled<W> few{probes(z), system_->template zeros<W>(weights.cols())};
  const Iterate now = step(probes(c), few, size_of_rest(few.high), false, 0);
  const auto error_in = [&](const Tiled<W>& dz) {
    return std::ranges::max(largest_of(graph, system_->x_of(dz.col_range(0, sums), {}), 0).get());
  };
  const double error = error_in(now.dz);
  const double hidden = error_in(hidden_error(now.residual));
  const double of_sums = *std::max_element(now.backward_error.begin(), now.backward_error.begin() + sums);
  const double of_columns = *std::max_element(now.backward_error.begin() + sums, now.backward_error.end());
  const double bound = relative_bound((16 * (error + hidden)) + (2 * unit_roundoff<T>), 1);
  result.columns.assign(static_cast<std::size_t>(k),
                        {bound, std::max(of_sums, of_columns),
                         std::isfinite(error) ? Accuracy::State::accurate : Accuracy::State::stalled});

  const double half_the_digits = std::sqrt(unit_roundoff<T>);
  return error <= half_the_digits * std::sqrt(static_cast<double>(k)) && bound < 1 && of_sums <= half_the_digits &&
         of_columns <= 16 * std::sqrt(static_cast<double>(system_->shape().rows)) * unit_roundoff<T>;
}

template <Scalar T>
Refined<T> Refinement<T>::solve(bool refine) const {
  const Index k = system_->sides();
  Refined<T> result;
  if (tuning::probes_pay(system_->shape(), k) && (solve_and_probe(result) || !refine)) return result;

  result = {allocate<T>(*graph_, {system_->x_block().size(), k}, system_->layout()), {}};
  for (const Range columns : even_cuts({0, k}, tuning::refined_together)) {
    const Tiled<W> c = as_type<W>(*graph_, system_->right_hand_sides(columns));
    refine_columns(c, factors_->solve(*graph_, c), columns.begin, refine ? most_refinements : 0, result);
  }
  return result;
}

// An unknown that is exactly zero is taken to be smaller than all others, so that its equations are pivots first.
template <Scalar T>
std::optional<Equilibration> Refinement<T>::scaling_for(const std::vector<Tiled<W>>& samples) const {
  const Range block = factors_->unknowns;
  Norms sizes(static_cast<std::size_t>(block.size()));
  for (const Tiled<W>& z : samples)
    std::ranges::transform(sizes, largest_parts(*graph_, rows_of(z, block), Axis::rows), sizes.begin(),
                           std::ranges::max);
  if (const double largest = std::ranges::max(sizes); largest == 0 || std::isinf(largest)) return std::nullopt;

  const Exponents units = Exponents(sizes.size()) + factors_->units;
  Exponents cols = Exponents(sizes.size()) + -normalising(sizes);
  int least = std::numeric_limits<int>::max();
  for (std::size_t j = 0; j < sizes.size(); ++j) least = sizes[j] > 0 ? std::min(least, cols[j] - units[j]) : least;
  for (std::size_t j = 0; j < sizes.size(); ++j)
    cols[j] = sizes[j] > 0 ? cols[j] : units[j] + least - std::numeric_limits<Real<T>>::digits;
  cols = cols + Exponents(cols.size(), -(std::ranges::min(cols) + std::ranges::max(cols)) / 2);

  const Tiled<W> zero = system_->template zeros<W>(1);
  const Tiled<W> z = system_->template zeros<W>(1);
  generate<W>(*graph_, rows_of(z, block), [](Index, Index, Index count, W* out) { std::fill_n(out, count, W{1}); });
  scale(*graph_, rows_of(z, block), cols, {});
  const Norms terms =
      largest_parts(*graph_, rows_of(system_->residual(zero, {z, zero}).terms, factors_->equations), Axis::rows);
  if (std::isinf(std::ranges::max(terms))) return std::nullopt;
  Equilibration result{Exponents(terms.size()) + normalising(terms), cols, {}};
  // A row of zeros is as light as any.
  const auto lightest = normalising({std::ranges::min(terms, {}, [](double x) { return x > 0 ? x : HUGE_VAL; })});
  for (std::size_t i = 0; i < terms.size(); ++i)
    result.rows[i] = terms[i] > 0 || lightest.empty() ? result.rows[i] : lightest[0];
  return result;
}

// Two steps of the power method on |M^+| |M|, with random signs in place of the absolute values of the inverse. For a
// network's constraints that matrix is nearly cyclic, and the best scaling lies between the steps.
template <Scalar T>
std::optional<Equilibration> Refinement<T>::best_scaling() const {
  const auto step_from = [&](const Exponents& rows, std::uint64_t seed) {
    return scaling_for({factors_->solve(*graph_, random(4, factors_->equations, -rows, seed))});
  };
  const std::optional<Equilibration> first = step_from(factors_->rows, 5);
  std::optional<Equilibration> second = first ? step_from(first->rows, 6) : std::nullopt;
  if (!first || !second || !system_->is_square()) return second;
  return Equilibration{halfway(first->rows, second->rows), halfway(first->cols, second->cols), {}};
}

#define INSTANTIATE(T) template class Refinement<T>;
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail
