#include "codelets/cpu/far_field.hpp"

#include <cmath>

#include "codelets/cpu/tridiagonal.hpp"
#include "tests/codelets/cpu/targets.hpp"

namespace tegula::test {
namespace {

using namespace detail;

constexpr Index order = 600;

/// Each root follows its pole. Some are so near to it, or to the next, that only the offset tells them apart.
Cauchy with_poles(bool squared, const std::function<double(double)>& pole) {
  Cauchy m;
  m.squared = m.plain_first_row = squared;
  for (Index j = 0; j < order; ++j) {
    const auto k = static_cast<double>(j);
    const double width = gap(squared, pole(k + 1), pole(k));
    const double offset = width * std::array{0.4, 1e-9, -0.3, -1e-12, 0.01}.at(j % 5);
    m.poles.push_back(pole(k));
    m.weights.push_back(2 + std::sin(k));
    m.origins.push_back(pole(offset < 0 ? k + 1 : k));
    m.offsets.push_back(offset);
    m.scales.push_back(offset);
  }
  return m;
}

long double entry(const Cauchy& m, Index i, Index j) {
  const long double pole = m.poles[i];
  const long double distance = ((pole - m.origins[j]) * (m.squared ? pole + m.origins[j] : 1)) - m.offsets[j];
  return m.weights[i] / (m.plain_first_row && i == 0 ? 1 : distance) * m.scales[j];
}

/// The largest relative error of an entry, in roundings.
template <class R>
double roundings_of_product(const Cauchy& m, Index first, Index count) {
  std::vector<R> ones;
  std::vector<R> product;
  const Block<R> identity = block_of(ones, order, order);
  for (Index i = 0; i < order; ++i) identity(i, i) = 1;
  const Block<R> c = block_of(product, order, count);
  std::ranges::fill(product, NAN);
  cpu::multiply_cauchy<R>(identity, m, first, c);

  long double most = 0;
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < order; ++i) {
      const long double error = std::abs((c(i, j) / entry(m, i, first + j)) - 1);
      if (!(error <= most) && !std::isnan(most)) most = error;
    }
  }
  return static_cast<double>(most / std::numeric_limits<R>::epsilon());
}

template <class R>
class FarField : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(FarField, Reals);

TYPED_TEST(FarField, EveryEntryOfAProductKeepsItsRelativeAccuracy) {
  const std::array<std::function<double(double)>, 5> spectra{
      [](double k) { return k / order; },
      [](double k) { return 1 + (k * 0x1p-44); },
      [](double k) { return std::pow(1.02, k - order); },
      [](double k) { return std::floor(k / 70) + (k * 1e-7); },
      [](double k) { return k < order - 1 ? k * 1e-6 : k; },
  };
  for (std::size_t k = 0; k < spectra.size(); ++k) {
    for (const bool squared : {false, true}) {
      SCOPED_TRACE(testing::Message() << "spectrum " << k << ", squared " << squared);
      const Cauchy m = with_poles(squared, spectra.at(k));
      EXPECT_LT(roundings_of_product<TypeParam>(m, 0, order), 10);
      EXPECT_LT(roundings_of_product<TypeParam>(m, 211, 77), 10);
    }
  }
}

TYPED_TEST(FarField, OnlyThePolesAroundARunAreNear) {
  const Cauchy m = with_poles(false, [](double k) { return k; });
  const cpu::FarField<TypeParam> run(m, 280, 41);
  EXPECT_THAT(run.near_begin(), testing::AllOf(testing::Gt(245), testing::Lt(260)));
  EXPECT_THAT(run.near_end(), testing::AllOf(testing::Gt(340), testing::Lt(355)));
}

}  // namespace
}  // namespace tegula::test
