// The kernels of `codelets/cpu/spectral.hpp` for one instruction set.
#pragma once

#include <tuple>

#include "codelets/tridiagonal/cauchy.hpp"
#include "codelets/two_stage/band.hpp"

namespace tegula::detail::cpu::simd {

template <Scalar T>
struct BandKernels {
  void (*chase)(const Band&, const Stretch&, Index, Real<T>* const*, Block<T>, Block<T>);
  void (*apply_sweeps)(Index, Block<const T>, Block<T>);
  /// Null where the BLAS is to be used.
  bool (*flat_products)(Block<const T>, Block<const T>, Block<T>, Block<const T>, Block<T>) = nullptr;
};

struct SpectralKernels {
  template <class R>
  using Generate = void (*)(const Cauchy&, Index, const Cauchy&, Index, Block<R>);

  std::tuple<BandKernels<float>, BandKernels<double>, BandKernels<std::complex<float>>,
             BandKernels<std::complex<double>>>
      band;
  void (*find_roots)(const Cauchy&, Index, Block<double>);
  void (*refit_weights)(const Cauchy&, Index, Block<double>);
  void (*sum_columns)(const Cauchy&, Block<const double>, Index, Block<double>);
  std::tuple<Generate<float>, Generate<double>> generate;
};

}  // namespace tegula::detail::cpu::simd
