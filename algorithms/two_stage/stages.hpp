// The stages of a decomposition in the report of its call.
#pragma once

#include "tiles/call.hpp"

namespace tegula::detail {

/// A call, as a decomposition sees it. One that is a step of a larger stage names none of its own.
class Stages {
 public:
  Stages(Call& call) : call_(&call) {}
  static Stages unnamed(Call& call) {
    Stages stages(call);
    stages.named_ = false;
    return stages;
  }

  [[nodiscard]] Call& call() const { return *call_; }
  [[nodiscard]] Graph& graph() const { return call_->graph(); }
  [[nodiscard]] const Schedule& schedule() const { return call_->schedule(); }

  void begin(std::string name) const {
    if (named_) call_->stage(std::move(name));
  }

 private:
  Call* call_;
  bool named_ = true;
};

}  // namespace tegula::detail
