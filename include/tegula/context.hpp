// The cores, GPUs and ranks that calls run on.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tegula/types.hpp>

namespace tegula {

namespace detail {
class ContextImpl;

/// <tegula/mpi.hpp> sets this for `MPI_Comm`, so that no other header needs MPI's.
template <class C>
inline constexpr bool is_communicator = false;
}  // namespace detail

/// Leaves a count to Tegula.
inline constexpr int any_count = -1;

/// How far a call has come on this rank. The texts last until the callback returns.
struct Progress {
  std::string_view routine;
  std::string_view stage;  ///< Empty for a routine of one stage.
  double seconds = 0;      ///< Since the call began.
  /// An estimate from the work done, below 1, which never falls. There is none where the work depends on the entries.
  std::optional<double> fraction{};
};

/// What one rank asks for. Ranks may ask for different things.
struct ContextOptions {
  /// Worker threads. By default `TEGULA_CPUS`, else `OMP_NUM_THREADS`, else one for each core of this rank's share of
  /// the node. Zero keeps all work that a GPU can do off the cores.
  int cpus = any_count;
  /// By default `TEGULA_GPUS`, else every visible GPU, shared out among the ranks of a node.
  int gpus = any_count;
  /// The processors to run on, as the operating system numbers them. Stands in for `cpus`.
  std::vector<int> cpu_ids{};
  /// The CUDA devices to run on. Stands in for `gpus`.
  std::vector<int> gpu_ids{};
  /// The most bytes of tiles to keep on each GPU; the rest wait on the host. Zero is most of what is free.
  std::size_t device_memory = 0;
  /// The most bytes that the context's matrices and workspace may take on this rank. Zero is the machine's memory,
  /// or this rank's share of its control group's. What is made from data on a GPU counts only if the GPUs lack room.
  std::size_t host_memory = 0;
  /// Called on the thread that made a call, at about the given interval while that lasts. It may `cancel`, but make
  /// no call of its own. If it throws, the call fails on every rank.
  std::function<void(const Progress&)> progress{};
  double progress_seconds = 0.1;
  /// Keeps the times of all tasks and messages, for `write_trace`.
  bool trace = false;
};

/// A cheap, shared handle. Matrices and results keep their context alive.
class TEGULA_API Context {
 public:
  /// This process alone. MPI is not touched.
  Context() : Context(ContextOptions{}) {}
  explicit Context(const ContextOptions& options);

  /// All ranks of an MPI communicator, which is duplicated. Collective; needs <tegula/mpi.hpp>.
  template <class Communicator>
    requires detail::is_communicator<Communicator>
  explicit Context(Communicator communicator, const ContextOptions& options = {})
      : impl_(join(static_cast<const void*>(&communicator), options)) {}

  /// A move is a copy, so there is no empty context.
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;
  ~Context() = default;

  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;

  /// What this rank took.
  [[nodiscard]] int cpus() const;
  [[nodiscard]] int gpus() const;
  [[nodiscard]] std::vector<int> gpu_ids() const;
  /// Why it took so many, in a few words for a person.
  [[nodiscard]] std::string cpus_reason() const;
  [[nodiscard]] std::string gpus_reason() const;
  /// What carries tiles between ranks: "starpu" for StarPU-MPI, "direct" for MPI messages from the calling thread, or
  /// "none" on one rank.
  [[nodiscard]] std::string transport() const;

  /// Returns the memory that is kept for reuse. Local.
  void free_caches() const;

  /// Makes the calls that are running, or else the next one, throw `Cancelled` on every rank. What they were to write
  /// or overwrite is then unspecified. Local, and safe on any thread and in a signal handler.
  void cancel() const noexcept;

  bool operator==(const Context&) const = default;

  /// For Tegula's own use.
  explicit Context(std::shared_ptr<detail::ContextImpl> impl) : impl_(std::move(impl)) {}
  [[nodiscard]] const std::shared_ptr<detail::ContextImpl>& impl() const { return impl_; }

 private:
  static std::shared_ptr<detail::ContextImpl> join(const void* communicator, const ContextOptions& options);

  std::shared_ptr<detail::ContextImpl> impl_;
};

namespace detail {
/// Takes the place of a collective call that this rank cannot make, and throws `InvalidArgument` on every rank.
[[noreturn]] TEGULA_API void refuse(const Context& context, const std::string& reason);
}  // namespace detail

/// The versions of Tegula and of what it was built with. A part that was left out is empty.
struct BuildInfo {
  std::string version;
  std::string starpu;
  std::string blas;
  std::string simd;  ///< The instruction set that the SIMD kernels use on this processor.
  std::string mpi;
  std::string cuda;
  std::string kernels;  ///< Whose products the cores use: "own", "blas", or "mixed" where that depends on the shape.
};

TEGULA_API BuildInfo build_info();

}  // namespace tegula
