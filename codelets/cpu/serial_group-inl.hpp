// The loops of a group that is one thread (see `codelets/small/job.hpp`).

struct SerialGroup {
  template <class F>
  static void each(int count, const F& f) {
    for (int k = 0; k < count; ++k) f(k);
  }

  template <class F>
  static void each(int rows, int cols, const F& f) {
    for (int j = 0; j < cols; ++j) {
      for (int i = 0; i < rows; ++i) f(i, j);
    }
  }

  template <class F>
  static void each_below(int order, const F& f) {
    for (int j = 0; j < order; ++j) {
      for (int i = j + 1; i < order; ++i) f(i, j);
    }
  }

  template <class F>
  static void along(int length, int lines, const F& f) {
    for (int line = 0; line < lines; ++line) each(length, f(line));
  }

  template <class Sum, class Term, class Finish>
  static void reduce(int length, int lines, Sum zero, const Term& term, const Finish& finish) {
    for (int line = 0; line < lines; ++line) {
      Sum sum = zero;
      for (int i = 0; i < length; ++i) sum = sum + term(i, line);
      finish(line, sum);
    }
  }

  template <class Mask>
  static Mask anywhere(Mask mask) {
    return mask;
  }
};
