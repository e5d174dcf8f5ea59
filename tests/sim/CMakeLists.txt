# Simulated devices: stand-ins for the CUDA runtime and cuBLAS, and the library's kernels compiled for the host.

set(root "${PROJECT_SOURCE_DIR}")
# The host compiler does not know `#pragma unroll`.
set_source_files_properties(${TEGULA_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -Wno-unknown-pragmas)

add_library(tegula_sim OBJECT copies.cpp cublas.cpp devices.cpp fiber.cpp grid.cpp launch.cpp machine.cpp memory.cpp
                              streams.cpp ${TEGULA_KERNEL_SOURCES})
target_include_directories(tegula_sim PRIVATE include PUBLIC "${root}" "${root}/include")
target_include_directories(tegula_sim SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(tegula_sim PUBLIC fmt::fmt ${CMAKE_DL_LIBS})

# The stand-ins are exported for `dlsym`, and for a shared StarPU. CUDA's own runtime supplies what is never called.
set_target_properties(tegula_sim PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_options(tegula_sim INTERFACE LINKER:--export-dynamic-symbol=cuda* LINKER:--export-dynamic-symbol=cublas*
                    LINKER:--push-state,--no-as-needed,$<TARGET_FILE:CUDA::cudart>,--pop-state,-rpath,${CUDAToolkit_LIBRARY_DIR})

# The tests of the simulation itself. They have kernels of their own.
add_executable(tegula-sim-test faults_test.cpp ordering_test.cpp "${root}/codelets/cuda/blas.cpp"
                               "${root}/runtime/device/cuda/cublas.cpp" "${root}/runtime/device/cuda/gpu.cpp"
                               "${root}/runtime/graph/error.cpp")
target_include_directories(tegula-sim-test PRIVATE include)
target_link_libraries(tegula-sim-test PRIVATE tegula_sim GTest::gtest_main)
add_test(NAME simulated-devices COMMAND tegula-sim-test)
set_tests_properties(simulated-devices PROPERTIES LABELS gpu-sim TIMEOUT 120 ENVIRONMENT TEGULA_SIM_GPUS=2)
