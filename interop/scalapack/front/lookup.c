#include "interop/scalapack/front/lookup.h"

#include <limits.h>
#include <stdint.h>

#include "interop/scalapack/front/fail.h"
#include "interop/scalapack/front/objects.h"

// These undefined symbols make the link of a program take them from a static ScaLAPACK, and export them. No relocation
// refers to them, so the dynamic linker never looks for them, not even under LD_BIND_NOW.
__asm__(".globl blacs_gridinfo_, blacs_get_, pxerbla_");

/// A handle for a loaded library if BLACS is in it or in its dependencies, and else null.
static void* open_with_blacs(const char* name) {
  void* const library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL || dlsym(library, "blacs_gridinfo_") != NULL) return library;
  dlclose(library);
  return NULL;
}

static void* open_at(const void* address) {
  const struct link_map* const object = object_at(address);
  return object != NULL ? open_with_blacs(object->l_name) : NULL;
}

struct Selection {
  int to_skip;
  char name[PATH_MAX];
};

static int select_object(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  struct Selection* const selection = data;
  if (selection->to_skip-- > 0) return 0;
  snprintf(selection->name, sizeof selection->name, "%s", object->dlpi_name);
  return 1;
}

/// Takes one name at a time, since dlopen within the iteration could deadlock with another thread.
static void* open_first_with_blacs(void) {
  struct Selection selection;
  void* library = NULL;
  for (int k = 0; library == NULL; ++k) {
    selection.to_skip = k;
    if (dl_iterate_phdr(select_object, &selection) == 0) break;
    library = open_with_blacs(selection.name);
  }
  return library;
}

/// Global symbols come first, as for the dynamic linker.
static Address find(void* library, const char* symbol) {
  Address found = function_in(RTLD_DEFAULT, symbol);
  if (found == NULL && library != NULL) found = function_in(library, symbol);
  if (found == NULL) fail(symbol, "the ScaLAPACK drop-in needs this routine, but the program has loaded no ScaLAPACK");
  return found;
}

/// The routine as a library sees it, unless that is the drop-in's.
static Address original_in(void* library, const char* symbol) {
  static const char here = 0;
  const Address found = function_in(library, symbol);
  return object_at(__extension__(void*) found) != object_at(&here) ? found : NULL;
}

/// The context -1 has -1 rows. A BLACS with 32-bit integers writes only half of that answer.
static bool has_64_bit_integers(BlacsGridinfo* gridinfo) {
  typedef void Wide(const int64_t* handle, int64_t* rows, int64_t* cols, int64_t* row, int64_t* col);
  const int64_t no_context = -1;
  int64_t rows = 0, cols = 0, row = 0, col = 0;
  ((Wide*)(Address)gridinfo)(&no_context, &rows, &cols, &row, &col);
  return rows == -1;
}

/// `library` is null if ScaLAPACK is among the global symbols.
static struct Scalapack scalapack_of(void* library, const char* routine) {
  char symbol[16];
  snprintf(symbol, sizeof symbol, "%s_", routine);
  struct Scalapack found = {(BlacsGridinfo*)find(library, "blacs_gridinfo_"), (BlacsGet*)find(library, "blacs_get_"),
                            (Pxerbla*)find(library, "pxerbla_"), function_in(RTLD_NEXT, symbol), false};
  found.has_64_bit_integers = has_64_bit_integers(found.blacs_gridinfo);
  if (found.routine == NULL && library != NULL) found.routine = original_in(library, symbol);
  if (found.routine != NULL) return found;

  // The drop-in was loaded after ScaLAPACK, or comes first for a library that is linked to it. It does not for
  // ScaLAPACK itself.
  void* const scalapack = open_at(__extension__(void*) found.blacs_gridinfo);
  if (scalapack == NULL) return found;
  found.routine = original_in(scalapack, symbol);
  dlclose(scalapack);
  return found;
}

static struct Scalapack search(const char* routine, const void* caller) {
  if (dlsym(RTLD_DEFAULT, "blacs_gridinfo_") != NULL) return scalapack_of(NULL, routine);

  // After a tail call, the return address is in the caller's caller, which may know no ScaLAPACK.
  void* library = open_at(caller);
  if (library == NULL) library = open_first_with_blacs();
  const struct Scalapack found = scalapack_of(library, routine);
  dlclose(library);
  return found;
}

static int count_changes(struct dl_phdr_info* object, size_t size, void* changes) {
  (void)size;
  *(unsigned long long*)changes = object->dlpi_adds + object->dlpi_subs;
  return 1;
}

// A search takes longer than a small call. Its result holds until the program loads or unloads a library, which may be
// another ScaLAPACK.
struct Scalapack find_scalapack(const char* routine, const void* caller) {
  enum { bits = 7 };
  static _Thread_local struct Found {
    const char* routine;
    const void* caller;
    unsigned long long changes;
    struct Scalapack scalapack;
  } recent[1 << bits];
  unsigned long long changes = 0;
  dl_iterate_phdr(count_changes, &changes);
  const uint64_t key = (uintptr_t)caller + (uintptr_t)routine;
  struct Found* const found = &recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits)];
  if (found->routine != routine || found->caller != caller || found->changes != changes)
    *found = (struct Found){routine, caller, changes, search(routine, caller)};
  return found->scalapack;
}
