#include <tegula/context.hpp>

#include "codelets/cpu/packed.hpp"
#include "runtime/context/context_impl.hpp"
#include "runtime/graph/failure.hpp"

namespace tegula {

Context::Context(const ContextOptions& options)
    : impl_(std::make_shared<detail::ContextImpl>(std::make_unique<detail::Communicator>(), options,
                                                  detail::cpu::simd::micro_panel_bytes())) {}

std::shared_ptr<detail::ContextImpl> Context::join(const void* communicator, const ContextOptions& options) {
  return std::make_shared<detail::ContextImpl>(detail::duplicate(communicator), options,
                                               detail::cpu::simd::micro_panel_bytes());
}

int Context::rank() const { return impl_->ranks().rank(); }
int Context::ranks() const { return impl_->ranks().size(); }

int Context::cpus() const {
  if (detail::is_forked()) return 1;
  return impl_->computes_on_cpus() ? static_cast<int>(impl_->cpu_workers().size()) : 0;
}

std::string Context::cpus_reason() const {
  return detail::is_forked() ? "a forked child has only the calling thread" : impl_->cpus_reason();
}

std::string Context::gpus_reason() const { return impl_->gpus_reason(); }
std::string Context::transport() const { return impl_->ranks().transport(); }
int Context::gpus() const { return static_cast<int>(impl_->gpu_ids().size()); }
std::vector<int> Context::gpu_ids() const { return impl_->gpu_ids(); }
void Context::free_caches() const { impl_->engine().free_caches(); }

void Context::cancel() const noexcept {
  static_assert(decltype(impl_->cancels)::is_always_lock_free);
  ++impl_->cancels;
}

// Every collective call begins by agreeing on whether a rank has failed, so this meets whichever call the others make.
void detail::refuse(const Context& context, const std::string& reason) {
  Communicator& ranks = context.impl()->ranks();
  const auto permit = ranks.enter();
  const Failure failure{Failure::Kind::argument, reason};
  reduce_error(ranks, failure);
  failure.raise();
}

}  // namespace tegula
