#include <tegula/context.hpp>

#include "runtime/team.hpp"

namespace tegula {

Context::Context(const ContextOptions& options)
    : team_(std::make_shared<detail::Team>(std::make_unique<detail::Communicator>(), options)) {}

std::shared_ptr<detail::Team> Context::join(const void* communicator, const ContextOptions& options) {
  return std::make_shared<detail::Team>(detail::duplicate(communicator), options);
}

int Context::rank() const { return team_->ranks().rank(); }
int Context::ranks() const { return team_->ranks().size(); }
int Context::cpus() const { return team_->computes_on_cpus() ? static_cast<int>(team_->cpu_workers().size()) : 0; }
int Context::gpus() const { return static_cast<int>(team_->gpu_ids().size()); }
std::vector<int> Context::gpu_ids() const { return team_->gpu_ids(); }
void Context::free_caches() const { team_->engine().free_caches(); }

void Context::cancel() const noexcept {
  static_assert(decltype(team_->cancels)::is_always_lock_free);
  ++team_->cancels;
}

}  // namespace tegula
