# A cell of the survey names no peer, so their order must not depend on which routines were the fastest.
include "ratios";

{results: [
  {library: "Tegula"},
  {library: "OpenBLAS", routine: "syevd"},
  {library: "MKL", routine: "syevd", ratio: 1.5},
  {library: "Drop-in", ratio: 1.1},
  {library: "OpenBLAS", routine: "syevd_2stage", ratio: 1.9},
  {library: "MKL", routine: "syevd_2stage"}
]} | ratios == [1.9, 1.5]
