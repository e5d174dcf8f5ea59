// BLAS, LAPACK and ScaLAPACK, called through their Fortran symbols.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "buffer.hpp"

namespace bench {

/// One argument of a Fortran routine, which takes everything by address. Integers have 32 bits.
class Argument {
 public:
  explicit Argument(Index value);
  explicit Argument(int value) : integer_(value) {}
  explicit Argument(const void* address) : address_(address) {}
  explicit Argument(Buffer& buffer) : address_(buffer.data()) {}
  explicit Argument(const Buffer& buffer) : address_(buffer.data()) {}

  [[nodiscard]] const void* address() const { return address_ != nullptr ? address_ : &integer_; }

 private:
  const void* address_ = nullptr;
  int integer_ = 0;
};

/// A routine that takes at most four strings, of one character each.
class Routine {
 public:
  Routine(std::string name, void* address) : name_(std::move(name)), address_(address) {}

  /// Calls a routine whose last argument is INFO, which is left out here. Throws unless it comes back zero.
  template <class... Args>
  void operator()(Args&&... args) const {
    int info = 0;
    without_info(std::forward<Args>(args)..., &info);
    if (info != 0) fail(info);
  }

  /// Fortran passes the lengths of strings after the other arguments. A routine with fewer ignores the rest.
  template <class... Args>
  void without_info(Args&&... args) const {
    using Function = void(Address<Args>..., std::size_t, std::size_t, std::size_t, std::size_t);
    reinterpret_cast<Function*>(address_)(Argument(std::forward<Args>(args)).address()..., 1, 1, 1, 1);
  }

 private:
  template <class>
  using Address = const void*;

  [[noreturn]] void fail(int info) const;

  std::string name_;
  void* address_;
};

/// A scope in which routines are looked up. Copies share it.
class Library {
 public:
  /// What the program was linked with. Both constructors set the number of threads, where they know how.
  explicit Library(int threads);
  /// A shared library whose symbols stay apart from those of the program.
  Library(const std::string& path, int threads);
  /// One that uses the program's symbols, and is found as the program's own libraries are.
  static std::optional<Library> plug_in(const char* file);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string version() const;
  void use_threads(int threads) const;

  /// A pattern is a routine's real name with `?` for the letter of the type: "?geqrf", "p?ormqr", "?syevd".
  [[nodiscard]] bool has(std::string_view pattern, Type type = Type::f64) const;
  [[nodiscard]] Routine routine(std::string_view pattern, Type type = Type::f64) const;
  /// The name of the file that holds a symbol, for libraries that state their version nowhere else.
  [[nodiscard]] std::string file_of(const char* symbol) const;

  /// A function of a C interface, or null.
  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  Library() = default;
  [[nodiscard]] void* address_of(const char* symbol) const;

  std::shared_ptr<void> handle_;
  std::string name_;
};

/// The TRANS argument that stands for `op`.
const char* trans(tg::Op op, Type type);

/// In place of a size: asks a routine how much workspace it wants.
inline constexpr Index query = -1;

/// A buffer of the size that a query left in the first entry of `answer`.
Buffer buffer_of_size(const Buffer& answer);

/// The workspace that `call(work, size)` asks for.
Buffer workspace(Type type, const std::function<void(Buffer&, Index)>& call);

/// Queries, allocates and calls, for what is not timed.
void with_workspace(Type type, const std::function<void(Buffer&, Index)>& call);

/// The last arguments of many drivers: WORK, RWORK if the type is complex, and IWORK, each with its size.
class Workspace {
 public:
  /// `call` must `pass` it to a routine, which is a query this once. WORK and RWORK get `spare` entries more than that
  /// asks for: some drivers forget a step, which then fails or goes without blocks.
  Workspace(Type type, Index spare, const std::function<void(Workspace&)>& call);

  template <class... Args>
  void pass(const Routine& routine, Args&&... args) {
    if (is_complex(work_.type())) {
      routine(args..., work_, told(work_.size()), reals_, told(reals_.size()), integers_.data(),
              told(std::ssize(integers_)));
    } else {
      routine(args..., work_, told(work_.size()), integers_.data(), told(std::ssize(integers_)));
    }
  }

 private:
  [[nodiscard]] Index told(Index size) const { return querying_ ? query : size; }

  bool querying_ = true;
  Buffer work_;
  Buffer reals_;
  std::vector<int> integers_;
};

}  // namespace bench
