// Some of StarPU's settings exist only as environment variables, which it reads while it starts.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace tegula::detail {

/// Sets variables, and puts back what was there when it goes.
class ScopedEnvironment {
 public:
  struct Setting {
    std::string name;
    std::string value;
    bool user_may_override = false;
  };

  explicit ScopedEnvironment(const std::vector<Setting>& settings) {
    for (const auto& [name, value, user_may_override] : settings) {
      const char* old = std::getenv(name.c_str());
      before_.emplace_back(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
      setenv(name.c_str(), value.c_str(), user_may_override ? 0 : 1);
    }
  }

  ~ScopedEnvironment() {
    for (const auto& [name, old] : before_) old ? setenv(name.c_str(), old->c_str(), 1) : unsetenv(name.c_str());
  }

  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ScopedEnvironment(ScopedEnvironment&&) = delete;
  ScopedEnvironment& operator=(ScopedEnvironment&&) = delete;

 private:
  std::vector<std::pair<std::string, std::optional<std::string>>> before_;
};

}  // namespace tegula::detail
