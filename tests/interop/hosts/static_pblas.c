// Stands for a member of a static ScaLAPACK, which the link must take although the drop-in comes first.
int pdgemm_(void) { return 7; }  // NOLINT(readability-identifier-naming)
