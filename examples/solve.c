// A linear system from C, and what a failure looks like.
#include <stdio.h>

#include <tegula/tegula.h>

int main(void) {
  tegula_context* context;
  if (tegula_create(&context, TEGULA_ANY, TEGULA_ANY) != TEGULA_OK) {
    fprintf(stderr, "%s\n", tegula_message());
    return 1;
  }

  double entries[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 10}};
  double vector[3] = {14, 32, 53};
  tegula_array a = tegula_local(TEGULA_F64, entries, 3, 3, 3);
  a.flags = TEGULA_ROW_MAJOR;
  const tegula_array b = tegula_local(TEGULA_F64, vector, 3, 1, 3);
  if (tegula_solve(context, &a, &b, &b, NULL, NULL) == TEGULA_OK)
    printf("x = %g %g %g\n", vector[0], vector[1], vector[2]);

  entries[2][2] = 9;
  if (tegula_solve(context, &a, &b, &b, NULL, NULL) == TEGULA_SINGULAR) puts(tegula_message());
  tegula_destroy(context);
  return 0;
}
