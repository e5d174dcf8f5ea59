# The drop-in. It is not linked to any ScaLAPACK, and takes BLACS from the program's own.

# A handler, then its number of arguments for real and for complex numbers.
set(routines
  geqrf:10:10 gels:15:15 getrf:8:8 getrs:13:13 gesv:12:12 potrf:7:7 potrs:12:12 posv:12:12
  gesvd:20:21 syev:15:17 syevd:17:19 syevx:29:31 syevr:24:26 sygvx:34:36)
set(letters s d c z)
set(types float double std::complex<float> std::complex<double>)

set(symbols "#include \"interop/scalapack/entry.hpp\"\nusing namespace tegula::scalapack;\n")
foreach(routine IN LISTS routines)
  string(REPLACE ":" ";" routine ${routine})
  list(POP_FRONT routine handler count complex_count)
  set(name ${handler})
  foreach(letter type IN ZIP_LISTS letters types)
    if(letter STREQUAL c)
      string(REGEX REPLACE "^sy" he name ${name})
      set(count ${complex_count})
    endif()
    set(arguments a1)
    foreach(k RANGE 2 ${count})
      string(APPEND arguments ", a${k}")
    endforeach()
    string(REPLACE a "void* a" parameters ${arguments})
    string(APPEND symbols "extern \"C\" TEGULA_API void p${letter}${name}_(${parameters}) {\n"
                          "  enter(\"p${letter}${name}\", ${handler}<${type}>, ${arguments});\n}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT symbols.cpp CONTENT "${symbols}" @ONLY)

add_library(tegula_scalapack SHARED grid.cpp invocation.cpp operand.cpp ${CMAKE_CURRENT_BINARY_DIR}/symbols.cpp)
tegula_library(tegula_scalapack scalapack "p[sdcz]*_")
target_include_directories(tegula_scalapack PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tegula_scalapack PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(tegula_scalapack PRIVATE tegula fmt::fmt ${CMAKE_DL_LIBS})
# Lazy binding lets it be preloaded into programs that have no BLACS, such as mpirun. MPI keeps a callback of its.
target_link_options(tegula_scalapack PRIVATE LINKER:-z,lazy LINKER:-z,nodelete)
