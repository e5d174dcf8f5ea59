#include "interop/scalapack/front/choice.h"

#include <string.h>
#include <strings.h>

#include "interop/scalapack/front/fail.h"
#include "interop/scalapack/front/routine.h"

static const char separators[] = ", ";

static bool is_word(const char* name, const char* word, size_t length) {
  return strlen(name) == length && strncasecmp(name, word, length) == 0;
}

static void choose_all(enum Choice choice) {
  for (struct Routine* const* routine = routines; *routine != NULL; ++routine) (*routine)->state.choice = choice;
}

/// A name without the p and the type stands for all types.
static void choose(const char* word, size_t length, enum Choice choice) {
  bool known = false;
  for (struct Routine* const* routine = routines; *routine != NULL; ++routine) {
    if (!is_word((*routine)->name, word, length) && !is_word((*routine)->name + 2, word, length)) continue;
    (*routine)->state.choice = choice;
    known = true;
  }
  if (known) return;
  char problem[128];
  snprintf(problem, sizeof problem, "'%.*s' is not all, auto, none or a routine of the drop-in", (int)length, word);
  fail("TEGULA_ROUTINES", problem);
}

void choose_routines(void) {
  const char* word = getenv("TEGULA_ROUTINES");
  for (bool first = true; word != NULL && *(word += strspn(word, separators)) != 0; first = false) {
    const size_t length = strcspn(word, separators);
    if (*word == '+' || *word == '-') {
      choose(word + 1, length - 1, *word == '+' ? always : never);
    } else if (is_word("all", word, length)) {
      choose_all(always);
    } else if (is_word("auto", word, length)) {
      choose_all(by_rule);
    } else if (is_word("none", word, length)) {
      choose_all(never);
    } else {
      if (first) choose_all(never);
      choose(word, length, by_rule);
    }
    word += length;
  }
}
