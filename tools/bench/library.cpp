#include "library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>
#include <tegula/error.hpp>

namespace bench {
namespace {

std::shared_ptr<void> load(const char* path, int flags) {
  // A library's threads may outlive its handle, so its code must stay mapped.
  void* handle = dlopen(path, RTLD_NOW | RTLD_NODELETE | flags);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return {handle, dlclose};
}

std::string symbol_of(std::string_view pattern, Type type) {
  std::string symbol = std::string(pattern) + '_';
  const auto letter = symbol.find('?');
  if (letter == std::string::npos) return symbol;
  symbol[letter] = std::string_view("sdcz")[static_cast<std::size_t>(type)];
  for (const auto& [real, complex] : {std::pair{"or", "un"}, std::pair{"sy", "he"}})
    if (is_complex(type) && symbol.compare(letter + 1, 2, real) == 0) symbol.replace(letter + 1, 2, complex);
  return symbol;
}

/// ScaLAPACK's drivers keep a few numbers in their workspace even in a query.
constexpr Index query_room = 8;

Index size_in(const Buffer& answer) {
  // A size that is returned in single precision may have been rounded down.
  return static_cast<Index>(std::ceil(answer.values(1).front().real() * (1 + epsilon(answer.type()))));
}

}  // namespace

Argument::Argument(Index value) : integer_(static_cast<int>(value)) {
  if (integer_ != value) throw std::runtime_error(fmt::format("{} is too large for a peer's 32-bit integers", value));
}

void Routine::fail(int info) const { throw std::runtime_error(fmt::format("{} returned INFO = {}", name_, info)); }

// The drop-in's PBLAS is found only by its version.
void* Library::address_of(const char* symbol) const {
  void* const address = dlsym(handle_.get(), symbol);
  return address != nullptr ? address : dlvsym(handle_.get(), symbol, "TEGULA");
}

Library::Library(int threads)
    : handle_(load(nullptr, 0)), name_(find<void>("openblas_get_config") != nullptr ? "OpenBLAS" : "LAPACK") {
  use_threads(threads);
}

// Without DEEPBIND, its LAPACK would call the BLAS that the program was linked with.
Library::Library(const std::string& path, int threads)
    : handle_(load(path.c_str(), RTLD_LOCAL | RTLD_DEEPBIND)), name_(std::filesystem::path(path).filename()) {
  if (!has("?geqrf")) throw tg::InvalidArgument(fmt::format("{} is not a LAPACK: it has no dgeqrf_", path));
  use_threads(threads);
}

std::optional<Library> Library::plug_in(const char* file) {
  void* handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return std::nullopt;
  Library library;
  library.handle_.reset(handle, dlclose);
  library.name_ = file;
  return library;
}

void Library::use_threads(int threads) const {
  for (const char* symbol : {"openblas_set_num_threads", "MKL_Set_Num_Threads", "flexiblas_set_num_threads"})
    if (auto* set = find<void(int)>(symbol)) set(threads);
}

std::string Library::version() const {
  if (auto* config = find<const char*()>("openblas_get_config")) return config();
  if (auto* describe = find<void(char*, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> text{};
    describe(text.data(), text.size() - 1);
    const std::string padded = text.data();
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
  }
  if (!has("ilaver")) return "unknown";
  int major = 0;
  int minor = 0;
  int patch = 0;
  routine("ilaver").without_info(&major, &minor, &patch);
  return fmt::format("LAPACK {}.{}.{}", major, minor, patch);
}

bool Library::has(std::string_view pattern, Type type) const {
  return find<void>(symbol_of(pattern, type).c_str()) != nullptr;
}

Routine Library::routine(std::string_view pattern, Type type) const {
  std::string symbol = symbol_of(pattern, type);
  void* address = find<void>(symbol.c_str());
  if (address == nullptr) throw std::runtime_error(fmt::format("{} has no {}", name_, symbol));
  return {std::move(symbol), address};
}

std::string Library::file_of(const char* symbol) const {
  Dl_info info{};
  if (dladdr(address_of(symbol), &info) == 0) return "unknown";
  return std::filesystem::weakly_canonical(info.dli_fname).filename();
}

const char* trans(tg::Op op, Type type) {
  if (op == tg::Op::none) return "N";
  return op == tg::Op::adjoint && is_complex(type) ? "C" : "T";
}

Buffer buffer_of_size(const Buffer& answer) { return {answer.type(), size_in(answer)}; }

Buffer workspace(Type type, const std::function<void(Buffer&, Index)>& call) {
  Buffer answer(type, 1);
  call(answer, query);
  return buffer_of_size(answer);
}

void with_workspace(Type type, const std::function<void(Buffer&, Index)>& call) {
  Buffer work = workspace(type, call);
  call(work, work.size());
}

Workspace::Workspace(Type type, Index spare, const std::function<void(Workspace&)>& call)
    : work_(type, query_room), reals_(real_type(type), query_room), integers_(query_room) {
  call(*this);
  querying_ = false;
  work_ = Buffer(type, size_in(work_) + spare);
  if (is_complex(type)) reals_ = Buffer(reals_.type(), size_in(reals_) + spare);
  integers_.resize(std::max(integers_.front(), 1));
}

}  // namespace bench
