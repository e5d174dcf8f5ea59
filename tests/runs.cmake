# The runs that ctest makes of the test programs.

if(TEGULA_SANITIZE)
  set(large "RealData.*:Io.Streams*:QrLimits.Long*:*WithDefaultTiles:*.NoticesEverySingularMatrix:*/c64.*HardSpectra:Eigh.AndTheSvd*")
  tegula_run(alone tegula-test FILTER "-${large}:*/f32.*:*/c128.*")
  tegula_run(ranks.2 tegula-test RANKS 2 FILTER "*Test/c64.*:Property/f64.*:Graph.*:Failure.*:OnRanks.*:View.*")
  return()
endif()

# The suites that use the context. The others need to run only once.
set(collective "Qr*:Cholesky*:Lu*:Solve*:Eigh*:Svd*:Blas*:Copy*:Generate.*:Io*:View*:Distribution.*:Property/*:RealData.*")
string(APPEND collective ":Batch*:Jacobi*:Gemv*:Graph.*:Failure.*:Guest.*:OnRanks.*:OnGpus.*:GpuView/*:SimulatedTraffic.*")

tegula_run(alone tegula-test FILTER "-Cuda*" FLAGS --cpus=4)
# Where processes or streams outnumber the cores, two runs share out the types.
set(two_types "${collective}-*/f32.*:*/c128.*")
set(other_types "${collective}-*/f64.*:*/c64.*")
tegula_run(ranks.2 tegula-test RANKS 2 FILTER ${collective})
tegula_run(ranks.4 tegula-test RANKS 4 FILTER ${two_types})
tegula_run(ranks.6 tegula-test RANKS 6 FILTER ${other_types})
tegula_run(restart tegula-restart-test RANKS 4)

if(TEGULA_CUDA)
  foreach(label gpu-sim gpu)
    set(program tegula-test)
    set(on_ranks ${collective})
    set(with_cores ${collective})
    if(label STREQUAL gpu-sim)
      set(program tegula-test-sim)
      set(on_ranks "${two_types}:Jacobi*/f64.*HardSpectra:Eigh*/f64.*HardSpectra:Svd*/f64.*HardSpectra")
      set(with_cores ${other_types})
    endif()
    tegula_run(${label}.kernels ${program} LABEL ${label} FILTER "Cuda*" FLAGS --gpus=1)
    tegula_run(${label}.one ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=1 --cpus=0 ENVIRONMENT TEGULA_SIM_GPUS=1)
    tegula_run(${label}.two ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=2 --cpus=0)
    tegula_run(${label}.with-cores ${program} LABEL ${label} FILTER ${with_cores} FLAGS --gpus=2 --cpus=1 --alternate)
    tegula_run(${label}.ranks ${program} LABEL ${label} RANKS 2 FILTER ${on_ranks} FLAGS --gpus=1 --cpus=0)
  endforeach()
endif()
