#include "elpa.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace bench {
namespace {

/// The first release with the names that are used here.
constexpr int elpa_version = 20221109;

void require_of_elpa(int error, const std::string& call) {
  if (error != 0) throw std::runtime_error(fmt::format("{} failed with error {}", call, error));
}

std::shared_ptr<void> allocate_elpa(const Library& library) {
  require_of_elpa(library.find<int(int)>("elpa_init")(elpa_version), "elpa_init");
  int error = 0;
  void* handle = library.find<void*(int*)>("elpa_allocate")(&error);
  require_of_elpa(error, "elpa_allocate");
  return {handle, [deallocate = library.find<void(void*, int*)>("elpa_deallocate")](void* solver) {
            int ignored = 0;
            deallocate(solver, &ignored);
          }};
}

}  // namespace

bool has_elpa(const Platform& platform) {
  const auto has = [&](const char* symbol) { return platform.linked.find<void>(symbol) != nullptr; };
  return platform.has_scalapack() && has("elpa_allocate") && has("elpa_eigenvectors_a_h_a_d");
}

template <class... Args>
void Elpa::call(const std::string& symbol, Args... args) const {
  auto* function = library_.find<void(void*, Args..., int*)>(symbol.c_str());
  if (function == nullptr) throw std::runtime_error("this ELPA has no " + symbol);
  int error = 0;
  function(handle_.get(), args..., &error);
  require_of_elpa(error, symbol);
}

Elpa::Elpa(const Platform& platform, const BlacsGrid& grid, const HostArray& a, Type type, Index count, int stages)
    : library_(platform.linked), suffix_(is_complex(type) ? "dc" : "d"), handle_(allocate_elpa(library_)) {
  const auto set = [this](const char* name, Index value) { call("elpa_set_integer", name, static_cast<int>(value)); };
  set("na", a.rows().extent);
  set("nev", count);
  set("local_nrows", a.rows().size());
  set("local_ncols", a.cols().size());
  set("nblk", a.rows().block);
  set("mpi_comm_parent", platform.ranks.fortran_communicator());
  set("process_row", a.rows().first);
  set("process_col", a.cols().first);
  set("blacs_context", grid.handle());
  require_of_elpa(library_.find<int(void*)>("elpa_setup")(handle_.get()), "elpa_setup");
  set("solver", stages);
}

void Elpa::values(HostArray& a, Buffer& values) const {
  call("elpa_eigenvalues_a_h_a_" + suffix_, a.data(), values.data());
}

void Elpa::pairs(HostArray& a, Buffer& values, HostArray& z) const {
  call("elpa_eigenvectors_a_h_a_" + suffix_, a.data(), values.data(), z.data());
}

void Elpa::pairs(HostArray& a, HostArray& b, Buffer& values, HostArray& z) const {
  constexpr int b_is_factored = 0;
  call("elpa_generalized_eigenvectors_" + suffix_, a.data(), b.data(), values.data(), z.data(), b_is_factored);
}

}  // namespace bench
