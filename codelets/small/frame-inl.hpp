// A group's working memory, and the steps that all routines share.

template <class V>
struct Small {
  V* data;
  int rows;
  int cols;
  int ld;

  TEGULA_DEVICE V& operator()(int i, int j) const { return data[i + (j * ld)]; }
  [[nodiscard]] TEGULA_DEVICE Small from(int i, int j) const { return {&(*this)(i, j), rows - i, cols - j, ld}; }
  [[nodiscard]] TEGULA_DEVICE Small leading(int m, int n) const { return {data, m, n, ld}; }
};

template <class G>
class Frame {
 public:
  using Number = typename G::Number;
  using Value = typename G::Value;
  using Mask = decltype(Number() < Number());
  using F = Format<Number>;
  using Entry = typename G::Entry;
  using Finding = typename G::Finding;

  /// `memory` has the job's `room`.
  TEGULA_DEVICE Frame(G threads, const SmallJob& task, const Chunk<Entry, Finding>& operands, Value* memory)
      : group(threads), job(task), chunk(operands), next_(memory) {}

  G group;
  const SmallJob& job;
  const Chunk<Entry, Finding>& chunk;

  /// The job's working matrices, in turn.
  template <class Item = Value>
  TEGULA_DEVICE Small<Item> padded() {
    const Shape shape = job.padded(padded_blocks_++);
    const Small<Item> a{reinterpret_cast<Item*>(next_), static_cast<int>(shape.rows), static_cast<int>(shape.cols),
                        static_cast<int>(shape.rows | 1)};
    next_ += a.ld * a.cols;
    return a;
  }

  /// Room for an item for each column. It counts as so many of the job's lists as an item has entries.
  template <class Item>
  TEGULA_DEVICE Item* list() {
    auto* const items = reinterpret_cast<Item*>(next_);
    next_ += length_ * static_cast<int>((sizeof(Item) + sizeof(Value) - 1) / sizeof(Value));
    return items;
  }

  [[nodiscard]] TEGULA_DEVICE Value load(Block<const Entry> from, const Placing& at, int i, int j) const {
    const Value x = group.load(from, (i * at.row_step) + (j * at.col_step));
    return at.conjugate ? conj(x) : x;
  }

  TEGULA_DEVICE void read(Block<const Entry> from, const Placing& at, Small<Value> a) const {
    group.each(at.rows, at.cols, [&](int i, int j) { a(i, j) = load(from, at, i, j); });
  }

  /// Writes `entry(i, j)`, or NaN for a matrix that has no result.
  template <class Function>
  TEGULA_DEVICE void write(Block<Entry> to, const Placing& at, const Function& entry) const {
    const Mask lost = is_lost();
    group.each(at.rows, at.cols, [&](int i, int j) {
      const Value x = choose(lost, from_parts<Value>(F::nan, F::nan), entry(i, j));
      group.store(to, (i * at.row_step) + (j * at.col_step), at.conjugate ? conj(x) : x);
    });
  }

  TEGULA_DEVICE void write_findings(const Number* values, Number sweeps = 0) const {
    const Mask lost = is_lost();
    group.each(SmallJob::first_value_row + job.values, [&](int row) {
      const int k = job.first + row - SmallJob::first_value_row;
      const Number count = row == SmallJob::status_row ? status_ : sweeps;
      group.store(chunk.findings, row,
                  row < SmallJob::first_value_row ? count : choose(lost, Number(F::nan), values[k]));
    });
  }

  [[nodiscard]] TEGULA_DEVICE static Mask never() { return Number(0) > Number(0); }

  /// The first failure is kept.
  TEGULA_DEVICE void fail(Mask where, Status status) {
    status_ = choose(where && !is_lost(), Number(static_cast<int>(status)), status_);
  }

  [[nodiscard]] TEGULA_DEVICE Mask is_ok() const { return status_ == Number(static_cast<int>(Status::ok)); }

  [[nodiscard]] TEGULA_DEVICE Mask is_lost() const {
    return !(is_ok() || status_ == Number(static_cast<int>(Status::not_converged)));
  }

  TEGULA_DEVICE void set_identity(Small<Value> a) const {
    group.each(a.rows, a.cols, [&](int i, int j) { a(i, j) = from_real<Value>(i == j ? 1 : 0); });
  }

  /// The sum of `term(i, j)`, on every thread.
  template <class Sum, class Term>
  [[nodiscard]] TEGULA_DEVICE Sum total(int rows, int cols, Sum zero, const Term& term) const {
    auto* const sums = reinterpret_cast<Sum*>(spare_);
    group.reduce(rows, cols, zero, term, [&](int j, Sum sum) { sums[j] = sum; });
    group.reduce(cols, 1, zero, [&](int j, int) { return sums[j]; }, [&](int, Sum sum) { sums[length_ - 1] = sum; });
    return sums[length_ - 1];
  }

  /// The largest of some numbers, or zero.
  template <class Size>
  [[nodiscard]] TEGULA_DEVICE Number largest(int rows, int cols, const Size& size) const {
    return total(rows, cols, Largest<Number>{0}, [&](int i, int j) { return Largest<Number>{size(i, j)}; }).value;
  }

  /// The largest of some exponents.
  template <class Exponent>
  [[nodiscard]] TEGULA_DEVICE Number highest(int rows, int cols, const Exponent& exponent) const {
    return total(rows, cols, Largest<Number>{F::bottom}, [&](int i, int j) { return Largest<Number>{exponent(i, j)}; })
        .value;
  }

  /// The same for each line, and zero for one of zeros.
  template <class Exponent>
  TEGULA_DEVICE void highest_of_each(int length, int lines, Number* out, const Exponent& exponent) const {
    group.reduce(
        length, lines, Largest<Number>{F::bottom}, [&](int i, int line) { return Largest<Number>{exponent(i, line)}; },
        [&](int line, Largest<Number> most) {
          out[line] = choose(most.value > Number(F::bottom / 2), most.value, Number(0));
        });
  }

  /// Gives a matrix that holds NaN or an infinity this status, and makes it zero. Returns its largest exponent.
  TEGULA_DEVICE Number expect_finite(Small<Value> a, Status otherwise) {
    const Number exponent = highest(a.rows, a.cols, [&](int i, int j) { return exponent_of(a(i, j)); });
    const Mask bad = exponent > Number(F::top);
    fail(bad, otherwise);
    if (some(bad))
      group.each(a.rows, a.cols, [&](int i, int j) { a(i, j) = choose(bad, from_real<Value>(0), a(i, j)); });
    return choose(bad || exponent == Number(F::bottom), Number(0), exponent);
  }

  /// Brings each column to a size of about one, and notes the exponent that it had.
  TEGULA_DEVICE void normalize_columns(Small<Value> a, Number* exponents) const {
    highest_of_each(a.rows, a.cols, exponents, [&](int i, int j) { return exponent_of(a(i, j)); });
    group.along(a.rows, a.cols,
                [&](int j) { return [x = &a(0, j), shift = Shift(-exponents[j])](int i) { x[i] = shift(x[i]); }; });
  }

 private:
  Value* next_;
  int padded_blocks_ = 0;
  int length_ = job.list_length();
  Number* spare_ = list<Number>();
  Number status_ = static_cast<int>(Status::ok);
};
