#include "runtime/context/openmp.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <string>

namespace tegula::detail {
namespace {

/// A runtime may have come with a plug-in, where no global search finds it.
std::vector<std::string> loaded_objects() {
  std::vector<std::string> names;
  const auto note = [](dl_phdr_info* object, std::size_t, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(object->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &names);
  return names;
}

void add_places(void* object, machine::Processors& all) {
  const auto count = reinterpret_cast<int (*)()>(dlsym(object, "omp_get_num_places"));
  const auto size_of = reinterpret_cast<int (*)(int)>(dlsym(object, "omp_get_place_num_procs"));
  const auto list = reinterpret_cast<void (*)(int, int*)>(dlsym(object, "omp_get_place_proc_ids"));
  if (count == nullptr || size_of == nullptr || list == nullptr) return;
  // On a thread of its own, because the runtimes of LLVM and Intel bind whichever thread asks them. The caller may hold
  // the loader's lock, so that thread must look nothing up.
  std::async(std::launch::async, [&] {
    for (int place = 0; place < count(); ++place) {
      const std::size_t before = all.size();
      all.resize(before + static_cast<std::size_t>(size_of(place)));
      list(place, all.data() + before);
    }
  }).get();
}

}  // namespace

machine::Processors openmp_places() {
  constexpr std::array binding{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  machine::Processors all;
  if (std::ranges::none_of(binding, [](const char* name) { return std::getenv(name) != nullptr; })) return all;

  for (const std::string& name : loaded_objects()) {
    if (void* const object = dlopen(name.empty() ? nullptr : name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      add_places(object, all);
      dlclose(object);
    }
  }
  return all;
}

}  // namespace tegula::detail
