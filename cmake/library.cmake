# The library. Its kernels are apart from the rest, so that the tests can put simulated devices in their place.

file(GLOB sources CONFIGURE_DEPENDS
  runtime/*/*.cpp tiles/*.cpp tiles/*/*.cpp tiles/io/*/*.cpp codelets/cpu/*.cpp algorithms/*/*.cpp)
add_library(tegula_core OBJECT ${sources})
target_include_directories(tegula_core PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tegula_core PUBLIC
  Tegula::starpu BLAS::BLAS LAPACK::LAPACK PkgConfig::LAPACKE fmt::fmt FastFloat::fast_float PkgConfig::HWY
  PkgConfig::HWLOC ZLIB::ZLIB nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(algorithms/api/build_info.cpp PROPERTIES COMPILE_DEFINITIONS TEGULA_VERSION="${PROJECT_VERSION}")

# Where the processor has it, a compiler fuses products and sums as it sees fit. That would undo sums in doubled
# precision, and give two copies of a formula different bits. Only the vector kernels, which include themselves, allow it.
target_compile_options(tegula_core PRIVATE -ffp-contract=off)
set_source_files_properties(codelets/cpu/batch_lanes.cpp codelets/cpu/direct.cpp codelets/cpu/gemv.cpp
  codelets/cpu/residual.cpp codelets/cpu/simd.cpp codelets/cpu/spectral.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -ffp-contract=fast)

# Code that only builds graphs has no loops for -O3 to vectorise. At -O1 the smallest calls take 6% longer.
if(NOT TEGULA_SANITIZE)
  file(GLOB builders runtime/*/*.cpp tiles/*.cpp tiles/loops/*.cpp algorithms/*/*.cpp)
  list(FILTER builders EXCLUDE REGEX generators)
  set_source_files_properties(${builders} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endif()

# tegula_library(TARGET NAME PATTERN... [SYMBOL_VERSION VERSION]): a versioned library, Tegula::NAME, that exports the
# symbols with these names.
function(tegula_library target name)
  add_library(Tegula::${name} ALIAS ${target})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" SYMBOL_VERSION "")
  list(JOIN arg_UNPARSED_ARGUMENTS "; " patterns)
  file(CONFIGURE OUTPUT ${script} CONTENT "${arg_SYMBOL_VERSION} { global: ${patterns}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${script})
endfunction()

# The patterns drop what the standard library's headers export, and `TEGULA_API` picks among the rest.
add_library(tegula SHARED)
tegula_library(tegula tegula _ZN6tegula* _ZNK6tegula* _ZT[ISV]N6tegula* tegula_*)
target_include_directories(tegula PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tegula INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)  # A project may have only C.
target_link_libraries(tegula PRIVATE tegula_core)
# The workers sleep in the library's code until the process ends, so it must never be unloaded.
target_link_options(tegula PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)

if(TEGULA_MPI)
  target_sources(tegula_core PRIVATE runtime/comm/mpi/communicator.cpp runtime/comm/mpi/direct_transport.cpp
                 runtime/comm/mpi/duplicate.cpp runtime/comm/mpi/thread_level.cpp runtime/comm/mpi/transport.cpp)
  if(TEGULA_STARPU_MPI)
    target_sources(tegula_core PRIVATE runtime/comm/mpi/starpu_mpi.cpp runtime/comm/mpi/starpu_transport.cpp)
    target_compile_definitions(tegula_core PUBLIC TEGULA_STARPU_MPI)
    target_link_libraries(tegula_core PUBLIC Tegula::starpu_mpi)
  endif()
  foreach(target tegula_core tegula)
    target_compile_definitions(${target} PUBLIC TEGULA_MPI)
    target_link_libraries(${target} PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX>)
  endforeach()
else()
  target_sources(tegula_core PRIVATE runtime/comm/mpi/absent.cpp)
endif()

if(TEGULA_CUDA)
  add_subdirectory(codelets/cuda)
  target_sources(tegula_core PRIVATE runtime/device/cuda/cublas.cpp runtime/device/cuda/devices.cpp runtime/device/cuda/gpu.cpp
                 runtime/device/cuda/transfers.cpp codelets/cuda/blas.cpp)
  target_compile_definitions(tegula_core PUBLIC TEGULA_CUDA)
  target_link_libraries(tegula PRIVATE tegula_cuda_kernels)
  set_property(TARGET tegula APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})  # For loading cuBLAS.
else()
  target_sources(tegula_core PRIVATE runtime/device/cuda/absent.cpp)
endif()
