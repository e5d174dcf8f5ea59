// The jobs eigh-values, eigh and eigh-generalized. A contender that reads one triangle reads the lower.

#include "jobs/eigh.hpp"

#include <limits>
#include <optional>

#include <fmt/format.h>
#include <tegula/eigh.hpp>

#include "cusolver.hpp"
#include "elpa.hpp"
#include "jobs/jobs.hpp"
#include "tegula_trial.hpp"

namespace bench {
namespace {

template <tg::Scalar T>
class TegulaEigh final : public OperandTrial {
 public:
  TegulaEigh(const Problem& source, const std::optional<tg::Distribution>& distribution, Wanted wanted)
      : OperandTrial(source, distribution), wanted_(wanted), options_(as_asked<tg::EighOptions>(source)) {
    if (wanted == Wanted::values) options_.vectors = tg::Vectors::none;
    if (eigenvalue_count(source) < n) options_.subset = tg::IndexRange{0, eigenvalue_count(source)};
    if (source.platform.options.job->generalized) b_.emplace(source, distribution, Input::b);
  }

  void load() override {
    result_ = nothing();
    a.load();
    if (b_) b_->load();
  }

  void run() override {
    const auto given_up = tg::overwrite(a.view<T>());
    const auto solve = [&](const auto&... metric) {
      return into_a() ? tg::Eigh<T>(tg::eigh_into(a.view<T>(), given_up, metric..., options_), {})
                      : tg::eigh(given_up, metric..., options_);
    };
    result_ = b_ ? solve(tg::overwrite(b_->view<T>())) : solve();
  }

  double error() override {
    const Vector values(result_.values().begin(), result_.values().end());
    if (into_a()) return eigh_error(problem, wanted_, values, a.on_host());
    HostArray z = wanted_ == Wanted::vectors ? host_copy(result_.vectors()) : HostArray(type, {1, 1});
    return eigh_error(problem, wanted_, values, z);
  }

  [[nodiscard]] std::optional<tg::Report> report() const override { return result_.report(); }

  [[nodiscard]] std::string remark() const override {
    return b_ ? fmt::format("the lowest {}", eigenvalue_count(problem)) : "";
  }

 private:
  static tg::Eigh<T> nothing() { return {{{}, 0, 0, {}}, {}}; }

  /// A `tg::Matrix` would stay on the device.
  [[nodiscard]] bool into_a() const { return wanted_ == Wanted::vectors && problem.platform.options.host_arrays; }

  Wanted wanted_;
  tg::EighOptions options_;
  std::optional<Operand> b_;
  tg::Eigh<T> result_ = nothing();
};

Contender tegula_eigh(const Problem& problem, Wanted wanted) {
  return tegula_contender(problem, "eigh", [&problem, wanted]<class T>(T, const auto& distribution) {
    return std::make_unique<TegulaEigh<T>>(problem, distribution, wanted);
  });
}

template <Wanted wanted>
std::vector<Contender> eigh_contenders(const Problem& problem) {
  std::vector all{tegula_eigh(problem, wanted)};
  add_lapack_eigh(all, problem, wanted);
  if (problem.platform.has_scalapack()) add_scalapack_eigh(all, problem, wanted);
  if (has_elpa(problem.platform)) add_elpa(all, problem, wanted);
  if constexpr (with_cusolver) {
    if (problem.platform.on_device()) all.push_back(cusolver_eigh(problem, wanted));
  }
  return all;
}

std::vector<Contender> generalized_eigh_contenders(const Problem& problem) {
  std::vector all{tegula_eigh(problem, Wanted::vectors)};
  add_lapack_generalized_eigh(all, problem);
  if (has_elpa(problem.platform)) add_elpa(all, problem, Wanted::vectors);
  if constexpr (with_cusolver) {
    if (problem.platform.on_device()) all.push_back(cusolver_generalized_eigh(problem));
  }
  return all;
}

/// The reduction to tridiagonal form takes 4/3 n^3; divide and conquer 4/3 n^3 and the back-transform 2 n^3 more. Of a
/// generalized problem only the reductions are counted, which do not depend on the number of pairs.
template <int thirds>
double eigh_flops(double /*m*/, double n) {
  return thirds * n * n * n / 3;
}

}  // namespace

Index eigenvalue_count(const Problem& problem) {
  const Options& options = problem.platform.options;
  const Index n = problem.shape.rows;
  return options.job->generalized ? std::max<Index>(n * options.lowest_percent / 100, 1) : n;
}

double eigh_error(const Problem& problem, Wanted wanted, Vector values, HostArray& z) {
  if (std::ssize(values) < eigenvalue_count(problem)) return std::numeric_limits<double>::infinity();
  values.resize(eigenvalue_count(problem));
  return wanted == Wanted::vectors ? vectors_error(problem, values, {&z}, {&z}) : values_error(problem, values);
}

const Job eigh_values_job{.name = "eigh-values",
                          .summary = "All eigenvalues of a Hermitian matrix",
                          .default_rows = 4000,
                          .shapes = Shapes::square,
                          .structure = Structure::hermitian,
                          .search_order = spectrum_search_order,
                          .flops = eigh_flops<4>,
                          .contenders = eigh_contenders<Wanted::values>};

const Job eigh_job{.name = "eigh",
                   .summary = "The same with their vectors",
                   .default_rows = 4000,
                   .shapes = Shapes::square,
                   .structure = Structure::hermitian,
                   .search_order = spectrum_search_order,
                   .flops = eigh_flops<14>,
                   .contenders = eigh_contenders<Wanted::vectors>};

const Job eigh_generalized_job{.name = "eigh-generalized",
                               .summary = "The lowest pairs of A x = lambda B x",
                               .default_rows = 3000,
                               .default_type = Type::c128,
                               .shapes = Shapes::square,
                               .structure = Structure::hermitian,
                               .generalized = true,
                               .search_order = spectrum_search_order,
                               .flops = eigh_flops<8>,
                               .contenders = generalized_eigh_contenders};

}  // namespace bench
