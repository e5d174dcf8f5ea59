#include <tegula/context.hpp>

#include "runtime/graph/failure.hpp"
#include "runtime/context/context_impl.hpp"

namespace tegula {

Context::Context(const ContextOptions& options)
    : team_(std::make_shared<detail::Team>(std::make_unique<detail::Communicator>(), options)) {}

std::shared_ptr<detail::Team> Context::join(const void* communicator, const ContextOptions& options) {
  return std::make_shared<detail::Team>(detail::duplicate(communicator), options);
}

int Context::rank() const { return team_->ranks().rank(); }
int Context::ranks() const { return team_->ranks().size(); }

int Context::cpus() const {
  if (detail::is_forked()) return 1;
  return team_->computes_on_cpus() ? static_cast<int>(team_->cpu_workers().size()) : 0;
}

std::string Context::cpus_reason() const {
  return detail::is_forked() ? "a forked child has only the calling thread" : team_->cpus_reason();
}

std::string Context::gpus_reason() const { return team_->gpus_reason(); }
std::string Context::transport() const { return team_->ranks().transport(); }
int Context::gpus() const { return static_cast<int>(team_->gpu_ids().size()); }
std::vector<int> Context::gpu_ids() const { return team_->gpu_ids(); }
void Context::free_caches() const { team_->engine().free_caches(); }

void Context::cancel() const noexcept {
  static_assert(decltype(team_->cancels)::is_always_lock_free);
  ++team_->cancels;
}

// Every collective call begins by agreeing on whether a rank has failed, so this meets whichever call the others make.
void detail::refuse(const Context& context, const std::string& reason) {
  const Communicator& ranks = context.team()->ranks();
  const auto permit = ranks.enter();
  const Failure failure{Failure::Kind::argument, reason};
  agree(ranks, failure);
  failure.raise();
}

}  // namespace tegula
