# The drop-in. Programs link or preload its front, which needs only the C library. At the first call, the front loads the
# module that does the work. Neither is linked to a ScaLAPACK: BLACS comes from the program's own.

# A handler, then its number of arguments for real and for complex numbers.
set(routines
  geqrf:10:10 gels:15:15 getrf:8:8 getrs:13:13 gesv:12:12 potrf:7:7 potrs:12:12 posv:12:12
  gesvd:20:21 syev:15:17 syevd:17:19 syevx:29:31 syevr:24:26 sygvx:34:36)
set(letters s d c z)
set(types float double std::complex<float> std::complex<double>)

# Fortran passes the lengths of strings after the other arguments. No routine has more than three, each of one letter.
set(front_symbol [[
void @symbol@_(@parameters@) {
  typedef void Routine(@parameters@, size_t, size_t, size_t);
  const Address original = enter("@symbol@", (void*[]){@arguments@}, __builtin_return_address(0));
  if (original != NULL) ((Routine*)original)(@arguments@, 1, 1, 1);
}
]])
set(module_symbol [[
extern "C" TEGULA_API bool tegula_@symbol@(const Request* request) { return serve(*request, @handler@<@type@>); }
]])

set(front "#include \"interop/scalapack/front/entry.h\"\n")
set(module "#include \"interop/scalapack/serve.hpp\"\nusing namespace tegula::scalapack;\n")
foreach(routine IN LISTS routines)
  string(REPLACE ":" ";" routine ${routine})
  list(POP_FRONT routine handler count complex_count)
  set(name ${handler})
  foreach(letter type IN ZIP_LISTS letters types)
    if(letter STREQUAL c)
      string(REGEX REPLACE "^sy" he name ${name})
      set(count ${complex_count})
    endif()
    set(symbol p${letter}${name})
    set(arguments a1)
    foreach(k RANGE 2 ${count})
      string(APPEND arguments ", a${k}")
    endforeach()
    string(REPLACE a "void* a" parameters ${arguments})
    foreach(part front module)
      string(CONFIGURE "${${part}_symbol}" text @ONLY)
      string(APPEND ${part} "${text}")
    endforeach()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT symbols.c CONTENT "${front}" @ONLY)
file(CONFIGURE OUTPUT symbols.cpp CONTENT "${module}" @ONLY)

add_library(tegula_scalapack_module MODULE grid.cpp invocation.cpp operand.cpp ${CMAKE_CURRENT_BINARY_DIR}/symbols.cpp)
set_target_properties(tegula_scalapack_module PROPERTIES
  PREFIX "" OUTPUT_NAME scalapack-${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:tegula_scalapack>/tegula)
target_include_directories(tegula_scalapack_module PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tegula_scalapack_module PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(tegula_scalapack_module PRIVATE tegula fmt::fmt)
target_link_options(tegula_scalapack_module PRIVATE LINKER:--no-undefined)

add_library(tegula_scalapack SHARED front/entry.c front/lookup.c front/module.c ${CMAKE_CURRENT_BINARY_DIR}/symbols.c)
tegula_library(tegula_scalapack scalapack "p[sdcz]*_")
add_dependencies(tegula_scalapack tegula_scalapack_module)
target_include_directories(tegula_scalapack PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(tegula_scalapack PRIVATE c_std_11)
target_compile_definitions(tegula_scalapack PRIVATE
  _GNU_SOURCE TEGULA_MODULE="tegula/$<TARGET_FILE_NAME:tegula_scalapack_module>")
target_link_libraries(tegula_scalapack PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
