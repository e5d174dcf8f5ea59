// Environment variables: those that Tegula reads, and those that it sets for StarPU.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tegula::detail {

/// The integer that a text starts with, after any blanks.
std::optional<int> leading_number(std::string_view text);

/// A count in a variable of another program's, which may go on with a list. Nothing if it is unset or no such count.
std::optional<int> positive_variable(const char* name);

/// A count in a variable of Tegula's own. Nothing if it is unset or empty. Throws `InvalidArgument` if it is no count.
std::optional<int> own_variable(const char* name);

/// Sets variables, and puts back what was there when it goes. Some of StarPU's settings exist only as variables, which
/// it reads while it starts.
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
