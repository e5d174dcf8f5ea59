// The jobs pairs and triplets, and the same on a flat spectrum. Tegula's own full reduction is a peer in each.

#include "jobs/few.hpp"

#include <tegula/eigh.hpp>
#include <tegula/svd.hpp>

#include "jobs/jobs.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

template <bool direct>
struct OurPairs {
  template <tg::Scalar T>
  static auto factor(const Problem& problem, const tg::Overwrite<T>& a) {
    const Index n = problem.shape.rows;
    const tg::EighMethod method = direct ? tg::EighMethod::two_stage : tg::EighMethod::automatic;
    return tg::eigh(
        a, as_asked(problem, tg::EighOptions{.subset = tg::IndexRange{n - few_count(problem), n}, .method = method}));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Eigh<T>& pairs) {
    HostArray x = host_copy(pairs.vectors());
    return few_error(problem, {pairs.values().begin(), pairs.values().end()}, {&x}, {&x});
  }
};

template <bool direct>
struct OurTriplets {
  template <tg::Scalar T>
  static auto factor(const Problem& problem, const tg::Overwrite<T>& a) {
    const tg::SvdMethod method = direct ? tg::SvdMethod::two_stage : tg::SvdMethod::automatic;
    return tg::svd(a, as_asked(problem, tg::SvdOptions{.largest = few_count(problem), .method = method}));
  }

  template <tg::Scalar T>
  static double error(const Problem& problem, const tg::Svd<T>& triplets) {
    HostArray u = host_copy(triplets.u());
    HostArray vh = host_copy(triplets.vh());
    return few_error(problem, {triplets.values().begin(), triplets.values().end()}, {&u}, {&vh, true});
  }
};

template <template <bool> class Ours>
std::vector<Contender> few_contenders(const Problem& problem) {
  std::vector all{tegula_factorization<Ours<false>>(problem, "automatic"),
                  tegula_factorization<Ours<true>>(problem, "two-stage")};
  all.back().library = "Reduction";
  add_arpack(all, problem);
  return all;
}

/// Its flops are those of the full reduction.
constexpr Job few_job(const char* name, const char* summary, Structure structure, bool harmonic) noexcept {
  const bool pairs = structure == Structure::hermitian;
  return {.name = name,
          .summary = summary,
          .default_rows = 4000,
          .shapes = Shapes::square,
          .structure = structure,
          .harmonic = harmonic,
          .needs_arpack = true,
          .flops = pairs ? +[](double /*m*/, double n) { return 4 * n * n * n / 3; }
                         : +[](double /*m*/, double n) { return 8 * n * n * n / 3; },
          .contenders = pairs ? few_contenders<OurPairs> : few_contenders<OurTriplets>};
}

}  // namespace

Index few_count(const Problem& problem) { return std::min(problem.platform.options.few, problem.shape.rows); }

double few_error(const Problem& problem, const Vector& values, Basis left, Basis right) {
  double error = vectors_error(problem, values, left, right);
  for (Index k = 0; k < few_count(problem) && problem.platform.options.job->harmonic; ++k) {
    const Number value = values.at(wants_pairs(problem) ? few_count(problem) - 1 - k : k);
    error = worse(error, std::abs(value - (1 / static_cast<double>(k + 1))) / problem.error_unit());
  }
  return error;
}

const Job pairs_job =
    few_job("pairs", "A few of the largest eigenpairs, where the values are 1/k", Structure::hermitian, true);
const Job flat_pairs_job = few_job("flat-pairs", "The same of a random matrix", Structure::hermitian, false);
const Job triplets_job =
    few_job("triplets", "A few of the largest singular triplets, where the values are 1/k", Structure::general, true);
const Job flat_triplets_job = few_job("flat-triplets", "The same of a random matrix", Structure::general, false);

}  // namespace bench
