# The runs that ctest makes of the test programs.

if(TEGULA_SANITIZE)
  tegula_run(alone tegula-test FILTER "-RealData.Surveying*:RealData.AMagneto*:Io.Streams*:QrLimits.Long*")
  tegula_run(ranks.2 tegula-test RANKS 2 FILTER "*Test/c64.*:Property/f64.*:Graph.*:Failure.*:OnRanks.*:View.*")
  return()
endif()

# The suites that use the context. The others need to run only once.
set(collective "Qr*:Cholesky*:Lu*:Solve*:Eigh*:Svd*:Blas*:Copy*:Generate.*:Io*:View*:Distribution.*:Property/*:RealData.*")
string(APPEND collective ":Batch*:Jacobi*:Gemv*:Graph.*:Failure.*:Guest.*:OnRanks.*:OnGpus.*:GpuView/*:SimulatedTraffic.*")

tegula_run(alone tegula-test FILTER "-Cuda*" FLAGS --cpus=4)
foreach(ranks 2 4 6)
  tegula_run(ranks.${ranks} tegula-test RANKS ${ranks} FILTER ${collective})
endforeach()
tegula_run(restart tegula-restart-test RANKS 4)

if(TEGULA_CUDA)
  foreach(label gpu-sim gpu)
    set(program tegula-test)
    set(on_ranks ${collective})
    if(label STREQUAL gpu-sim)
      set(program tegula-test-sim)
      string(APPEND on_ranks "-*/f32.*:*/c128.*")  # Four simulated streams on few cores are slow.
    endif()
    tegula_run(${label}.kernels ${program} LABEL ${label} FILTER "Cuda*" FLAGS --gpus=1)
    tegula_run(${label}.one ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=1 --cpus=0 ENVIRONMENT TEGULA_SIM_GPUS=1)
    tegula_run(${label}.two ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=2 --cpus=0)
    tegula_run(${label}.with-cores ${program} LABEL ${label} FILTER ${collective} FLAGS --gpus=2 --cpus=1 --alternate)
    tegula_run(${label}.ranks ${program} LABEL ${label} RANKS 2 FILTER ${on_ranks} FLAGS --gpus=1 --cpus=0)
  endforeach()
endif()
