# Each peer gets its own column, under its version, with the ratio of its fastest routine.
include "ratios";

({platform: {BLAS: "OpenBLAS 0.3.21 DYNAMIC_ARCH", "libopenblas.so.0": "OpenBLAS 0.3.34 DYNAMIC_ARCH",
             "libmkl_rt.so": "Intel(R) oneAPI Math Kernel Library Version 2026.1-Product Build"},
  results: [
    {library: "Tegula"},
    {library: "Tegula, unrefined", ratio: 0.9},
    {library: "OpenBLAS", routine: "syevd"},
    {library: "libmkl_rt.so", routine: "syevd", ratio: 1.5},
    {library: "libopenblas.so.0", routine: "syevd", ratio: 1.7},
    {library: "OpenBLAS", routine: "syevd_2stage", ratio: 1.9},
    {library: "libflame.so", ratio: 1.2},
    {library: "libflame.so", ratio: 2.4}
  ]} | ratios == {"MKL 2026.1": 1.5, "OpenBLAS 0.3.34": 1.7, "OpenBLAS 0.3.21": 1.9, "libflame.so": 1.2})
and ([0.000144, 1.046, 82.24, 165.4 | three_digits] == ["0.000144", "1.05", "82.2", "165"])
