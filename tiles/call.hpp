// The frame around every public routine.
#pragma once

#include <string>
#include <string_view>

#include "runtime/digest.hpp"
#include "runtime/scalars.hpp"
#include "tiles/storage.hpp"

namespace tegula::detail {

/// Checks the operands, and that all ranks were given the same. From then on, a fault that follows from shapes and
/// options alone is found by every rank by itself, and `refuse` needs no messages.
class Call {
 public:
  struct Operand {
    std::string_view name;
    const Region* region;  ///< Null for an operand that was left out.
    bool written = false;
  };

  /// Of the work, which says up to what size the calling thread does it alone.
  enum class Cost { cubic, one_pass };

  /// Collective. `options` holds the arguments that are not matrices.
  Call(std::string_view routine, const std::vector<Operand>& operands, const Digest& options = {},
       Cost cost = Cost::cubic);
  Call(std::string_view routine, const Context& context, const Digest& options);

  [[nodiscard]] Graph& graph() { return graph_; }
  [[nodiscard]] const ContextImpl& context() const { return *graph_.context(); }
  [[nodiscard]] const Schedule& schedule() const { return graph_.schedule(); }
  [[nodiscard]] std::string_view routine() const { return routine_; }

  /// Throws `InvalidArgument`.
  [[noreturn]] void refuse(const std::string& reason) const;
  void expect_shape(std::string_view name, const Region& a, Shape shape) const;

  /// Whether, on any rank, a written operand may overlap another operand, or on several ranks shares a tile with one.
  [[nodiscard]] bool aliased() const { return aliased_; }
  /// Whether BLAS can work on an operand as it lies, on all ranks.
  [[nodiscard]] bool suits_blas(const Region& a) const { return facts_of(a).suits_blas; }
  /// The ranks whose mirrors of a written operand get the result; just 0 if it has none.
  [[nodiscard]] const std::vector<int>& mirrors(const Region& a) const { return facts_of(a).mirrors; }

  /// Makes a `Matrix` that the call has made itself an operand to read.
  void admit(const Region& a) { facts_.push_back({a.storage.get(), true, {0}}); }

  /// Begins a stage of the report. Does not wait.
  void stage(std::string name) { graph_.next_stage(std::move(name)); }

  /// Says how many multiply-adds in `T` are about to come, for the reports of progress.
  template <Scalar T>
  void expect_work(double count) {
    graph_.monitor().expect(fma_flops<T> * count);
  }

  /// What the errors of a factorization call its matrix.
  std::string_view factored = "A";
  /// For the report.
  bool real_arithmetic = false;

  /// Collective. Waits, and reports on the whole call.
  Report finish(std::string method, const Distribution& distribution);
  /// The same after more tasks, with what the routine has added to that report.
  Report finish_again(const Report& first);

 private:
  struct Facts {
    const Storage* storage;
    bool suits_blas;
    std::vector<int> mirrors;
  };

  Call(std::string_view routine, const std::shared_ptr<ContextImpl>& context, const std::vector<Operand>& operands,
       Digest digest, Cost cost);
  void agree_on(const std::vector<Operand>& operands, Digest digest);
  void learn_about(const std::vector<Operand>& operands);
  void prepare_memory(const std::vector<Operand>& operands);
  [[nodiscard]] const Facts& facts_of(const Region& a) const;

  Clock::time_point start_ = Clock::now();
  std::string_view routine_;
  bool aliased_ = false;
  std::vector<Facts> facts_;
  Graph graph_;
};

}  // namespace tegula::detail
