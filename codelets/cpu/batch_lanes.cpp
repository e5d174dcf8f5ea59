// Highway compiles this file once per instruction set, and the first call picks the best that the processor has.
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "codelets/cpu/batch.hpp"
#include "codelets/cpu/simd/targets.hpp"
#include "runtime/scalars.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codelets/cpu/batch_lanes.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tegula::detail::cpu::lanes::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#include "codelets/complex-inl.hpp"
#include "codelets/cpu/serial_group-inl.hpp"
#include "codelets/cpu/simd/lanes-inl.hpp"
#include "codelets/small/routines-inl.hpp"
//
#include "codelets/small/iteration-inl.hpp"

/// Lanes past the end of a chunk repeat its last matrix.
template <Scalar T>
struct LaneGroup : SerialGroup {
  using Entry = T;
  using Finding = Real<T>;
  using Number = Lanes<Real<T>>;
  using Value = std::conditional_t<is_complex<T>, Complex<Number>, Number>;
  static constexpr int lanes = Number::count;

  std::array<Index, lanes> matrices;

  [[nodiscard]] HWY_INLINE Value load(Block<const T> from, int at) const {
    std::array<Real<T>, lanes> re;
    std::array<Real<T>, lanes> im;
    for (int l = 0; l < lanes; ++l) {
      re[l] = std::real(from(at, matrices[l]));
      im[l] = std::imag(from(at, matrices[l]));
    }
    const typename Number::Tag d;
    return from_parts<Value>(hn::LoadU(d, re.data()), hn::LoadU(d, im.data()));
  }

  template <class E, class V>
  HWY_INLINE void store(Block<E> to, int at, V x) const {
    const auto re = real(x).each();
    const auto im = imag(x).each();
    for (int l = 0; l < lanes; ++l) to(at, matrices[l]) = detail::from_parts<E>(re[l], im[l]);
  }

  /// to[place step] = x.
  template <class V>
  HWY_INLINE static void scatter(V* to, Number place, int step, V x) {
    const auto places = place.each();
    const auto re = real(x).each();
    const auto im = imag(x).each();
    for (int l = 0; l < lanes; ++l) {
      auto* const numbers = reinterpret_cast<Real<T>*>(to + (static_cast<Index>(places[l]) * step));
      numbers[l] = re[l];
      if constexpr (has_imaginary_part<V>) numbers[lanes + l] = im[l];
    }
  }
};

/// Small matrices only: the processor finds out for itself that a large one is being read.
template <Scalar T>
void prefetch(Block<const T> operand, Index first, Index end) {
  constexpr Index line = 64 / sizeof(T);
  for (Index j = first; j < end && operand.rows <= 32 * line; ++j) {
    for (Index i = 0; i < operand.rows; i += line) __builtin_prefetch(&operand(i, j), 0, 2);
  }
}

template <Scalar T>
void run(const SmallJob& job, const Chunk<T, Real<T>>& chunk) {
  using Group = LaneGroup<T>;
  const auto memory = hwy::AllocateAligned<T>(static_cast<std::size_t>(job.room() * Group::lanes));
  if (!memory) throw std::bad_alloc();
  with_routine(job.routine, [&]<SmallJob::Routine Which>() {
    const Index count = chunk.findings.cols;
    for (Index first = 0; first < count; first += Group::lanes) {
      Group group{};
      for (int l = 0; l < Group::lanes; ++l) group.matrices[l] = std::min(first + l, count - 1);
      const Index next = first + Group::lanes;
      for (const Block<const T> operand : {chunk.a, chunk.b, Block<const T>(chunk.x), Block<const T>(chunk.y)})
        prefetch(operand, next, std::min(next + Group::lanes, count));
      run_routine<Which>(Frame(group, job, chunk, reinterpret_cast<typename Group::Value*>(memory.get())));
    }
  });
}

const auto* kernels() {
  static const std::tuple all{&run<float>, &run<double>, &run<std::complex<float>>, &run<std::complex<double>>};
  return &all;
}

}  // namespace tegula::detail::cpu::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tegula::detail::cpu {
namespace lanes {
HWY_EXPORT(kernels);
const auto& best() { return *HWY_DYNAMIC_DISPATCH(kernels)(); }
}  // namespace lanes

template <Scalar T>
void run_across_lanes(const SmallJob& job, const Chunk<T, Real<T>>& chunk) {
  std::get<static_cast<std::size_t>(type_of<T>)>(lanes::best())(job, chunk);
}

#define INSTANTIATE(T) template void run_across_lanes<T>(const SmallJob&, const Chunk<T, Real<T>>&);
TEGULA_FOR_EACH_SCALAR(INSTANTIATE)
#undef INSTANTIATE

}  // namespace tegula::detail::cpu
#endif
