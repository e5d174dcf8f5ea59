# Finds what the library needs, and sets TEGULA_MPI, TEGULA_STARPU_MPI and TEGULA_CUDA to what it can use.

include(CheckLanguage)
include(CheckCXXSymbolExists)
include(CheckSymbolExists)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

# BLA_VENDOR picks another BLAS. It must have 32-bit integers and the C interface.
find_package(BLAS REQUIRED)
find_package(LAPACK REQUIRED)
pkg_search_module(LAPACKE REQUIRED IMPORTED_TARGET lapacke openblas)  # Most builds of OpenBLAS include it.

pkg_check_modules(STARPU QUIET starpu-1.4)
if(NOT STARPU_FOUND AND TEGULA_PROVIDE_STARPU)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/tools/starpu-prefix OUTPUT_VARIABLE built OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(PREPEND CMAKE_PREFIX_PATH ${built})
  pkg_check_modules(STARPU QUIET starpu-1.4)
endif()
if(NOT STARPU_FOUND)
  message(FATAL_ERROR "StarPU 1.4 was not found. Add its prefix to CMAKE_PREFIX_PATH, or let tools/run build it.")
endif()
find_library(STARPU_LIBRARY starpu-1.4 HINTS ${STARPU_LIBRARY_DIRS} REQUIRED)
add_library(Tegula::starpu INTERFACE IMPORTED)
target_include_directories(Tegula::starpu INTERFACE ${STARPU_INCLUDE_DIRS})
target_link_libraries(Tegula::starpu INTERFACE ${STARPU_LIBRARY})
# An archive becomes a private part of libtegula, with the CUDA runtime, which loads the driver only if there is one.
if(STARPU_LIBRARY MATCHES "[.]a$")
  set(TEGULA_STARPU_STATIC ON)
  set(TEGULA_CUDART CUDA::cudart_static)
  target_link_libraries(Tegula::starpu INTERFACE PkgConfig::HWLOC Threads::Threads ${CMAKE_DL_LIBS})
else()
  set(TEGULA_STARPU_STATIC OFF)
  set(TEGULA_CUDART CUDA::cudart)
endif()

set(TEGULA_MPI OFF)
if(TEGULA_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
  find_package(MPI COMPONENTS CXX)
  set(TEGULA_MPI ${MPI_FOUND})
endif()

set(CMAKE_REQUIRED_INCLUDES ${STARPU_INCLUDE_DIRS})
check_symbol_exists(STARPU_USE_CUDA starpu_config.h STARPU_HAS_CUDA)
unset(CMAKE_REQUIRED_INCLUDES)

# StarPU-MPI, if it was built for the same ABI as the MPI that was found: Open MPI's, or else MPICH's.
set(TEGULA_STARPU_MPI OFF)
string(REPLACE libstarpu- libstarpumpi- starpu_mpi_library ${STARPU_LIBRARY})
if(TEGULA_MPI AND EXISTS ${starpu_mpi_library})
  file(STRINGS ${starpu_mpi_library} for_open_mpi REGEX ompi_mpi_comm_world LIMIT_COUNT 1)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
  check_cxx_symbol_exists(OPEN_MPI mpi.h TEGULA_OPEN_MPI)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if((for_open_mpi AND TEGULA_OPEN_MPI) OR NOT (for_open_mpi OR TEGULA_OPEN_MPI))
    set(TEGULA_STARPU_MPI ON)
    add_library(Tegula::starpu_mpi INTERFACE IMPORTED)
    target_link_libraries(Tegula::starpu_mpi INTERFACE ${starpu_mpi_library} Tegula::starpu MPI::MPI_CXX)
  endif()
endif()

set(TEGULA_CUDA OFF)
if(STARPU_HAS_CUDA)
  # StarPU's own headers then include CUDA's.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)  # Or CMake 3.25.1 stops at nvToolsExt, which CUDA no longer has.
  find_package(CUDAToolkit REQUIRED)
  target_include_directories(Tegula::starpu INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  if(TEGULA_WITH_CUDA)
    check_language(CUDA)
  endif()
  if(TEGULA_WITH_CUDA AND CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES 80-virtual 90-real)  # Code for Hopper; the driver compiles for the rest.
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # The kernels bring TEGULA_CUDART.
    enable_language(CUDA)
    set(TEGULA_CUDA ON)
  elseif(TEGULA_STARPU_STATIC)
    target_link_libraries(Tegula::starpu INTERFACE ${TEGULA_CUDART})
  endif()
endif()

set(TEGULA_FORTRAN OFF)
if(TEGULA_WITH_FORTRAN)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(TEGULA_FORTRAN ON)
  endif()
endif()

message(STATUS "Tegula: StarPU ${STARPU_VERSION}, MPI ${TEGULA_MPI}, StarPU-MPI ${TEGULA_STARPU_MPI}, CUDA ${TEGULA_CUDA}, Fortran ${TEGULA_FORTRAN}")
