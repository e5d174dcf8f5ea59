// Explicit instantiation, which no template can express.
#pragma once

#include <complex>

/// Expands `MACRO(T)` for each of the four element types.
#define TEGULA_FOR_EACH_DEVICE_SCALAR(MACRO) \
  MACRO(float) MACRO(double) MACRO(std::complex<float>) MACRO(std::complex<double>)
