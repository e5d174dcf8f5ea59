# The drop-in. Programs link or preload its front, which needs only the C library. At the first call that it takes, the
# front loads the module that does the work. Neither is linked to a ScaLAPACK: BLACS comes from the program's own.

# The types, the name, the handler in the module, the rule in `front/rule.c`, and the arguments: see `front/routine.h`.
set(lapack_routines
  sdcz:geqrf:geqrf:qr:mnAxxwx
  sdcz:gels:gels:least_squares:xmnxABxwx
  sd:orgqr:ungqr:form_q:mnkAxxwx                cz:ungqr:ungqr:form_q:mnkAxxwx
  sdcz:getrf:getrf:lu:mnAxx
  sdcz:getrs:getrs:solve:xonAxBx
  sdcz:gesv:gesv:driver:onAxBx
  sdcz:getri:getri:lu_inverse:oAxxwxwx
  sdcz:potrf:potrf:cholesky:xoAx
  sdcz:potrs:potrs:solve:xonABx
  sdcz:posv:posv:driver:xonABx
  sdcz:potri:potri:cholesky_inverse:xoAx
  sdcz:trtri:trtri:triangle_inverse:xxoAx
  sd:sygst:hegst:standard_form:txoAAxx          cz:hegst:hegst:standard_form:txoAAxx
  sd:syngst:hengst:fast_standard_form:txoAAxxwx cz:hengst:hengst:fast_standard_form:txoAAxxwx
  sd:syev:syev:eigen:vxoAxZxwx                  cz:heev:syev:eigen:vxoAxZxwxwx
  sd:syevd:syevd:eigen:vxoAxZxwxwx              cz:heevd:syevd:eigen:vxoAxZxwxwxwx
  sd:syevr:syevr:eigen:vxxoAxxxxxxxZxwxwx       cz:heevr:syevr:eigen:vxxoAxxxxxxxZxwxwxwx
  sd:syevx:syevx:eigen:vxxoAxxxxxxxxxZxwxwxxxx  cz:heevx:syevx:eigen:vxxoAxxxxxxxxxZxwxwxwxxxx
  sd:sygvx:sygvx:eigen:xvxxoAAxxxxxxxxxZxwxwxxxx cz:hegvx:sygvx:eigen:xvxxoAAxxxxxxxxxZxwxwxwxxxx
  sd:gesvd:gesvd:svd:xxmnAxxxxxxxxxxwx          cz:gesvd:gesvd:svd:xxmnAxxxxxxxxxxwxx)
set(blas_routines
  sdcz:gemm:gemm:product:xxmnkxAAxA
  sdcz:symm:symm:hermitian_product:sxmnxAAxA    cz:hemm:hemm:hermitian_product:sxmnxAAxA
  sdcz:syrk:syrk:update:xxonxAxA                cz:herk:herk:update:xxonxAxA
  sdcz:syr2k:syr2k:update:xxonxAAxA             cz:her2k:her2k:update:xxonxAAxA
  sdcz:trsm:trsm:triangular_solve:sxxxmnxAA
  sdcz:trmm:trmm:triangular_product:sxxxmnxAA)
set(type_s float)
set(type_d double)
set(type_c std::complex<float>)
set(type_z std::complex<double>)

# Fortran passes the lengths of strings after the other arguments. No routine has more than four, each of one letter.
set(front_symbol [[
static void call_@symbol@(Address original, void* const* a) {
  ((void (*)(@parameters@, size_t, size_t, size_t, size_t))original)(@forwarded@, 1, 1, 1, 1);
}
static struct Routine @symbol@ = {"@symbol@", "@signature@", &@rule@_rule, call_@symbol@, {0}};
void @symbol@_(@parameters@) { enter(&@symbol@, (void*[]){@arguments@}, __builtin_return_address(0)); }
]])
set(module_symbol [[
extern "C" TEGULA_API bool tegula_@symbol@(const Request* request) { return serve(*request, @handler@<@type@>); }
]])

set(front "#include \"interop/scalapack/front/entry.h\"\n#include \"interop/scalapack/front/rule.h\"\n")
set(module "#include \"interop/scalapack/serve.hpp\"\nusing namespace tegula::scalapack;\n")
foreach(routine IN LISTS lapack_routines blas_routines)
  string(REPLACE ":" ";" fields ${routine})
  list(POP_FRONT fields letters name handler rule signature)
  string(REGEX REPLACE "[ABZ]" xxxx each ${signature})
  string(LENGTH ${each} count)
  set(arguments a1)
  set(forwarded a[0])
  foreach(k RANGE 2 ${count})
    string(APPEND arguments ", a${k}")
    string(APPEND forwarded ", a[${k} - 1]")
  endforeach()
  string(REPLACE a "void* a" parameters ${arguments})
  string(REGEX MATCHALL . letters ${letters})
  foreach(letter IN LISTS letters)
    set(symbol p${letter}${name})
    set(type ${type_${letter}})
    foreach(part front module)
      string(CONFIGURE "${${part}_symbol}" text @ONLY)
      string(APPEND ${part} "${text}")
    endforeach()
    string(APPEND all "&${symbol}, ")
    # ScaLAPACK calls PBLAS for each block, so those calls must be passed on, and the program must have a PBLAS besides
    # ours. A version that is not the default is hidden from the static linker, which so takes the program's own.
    if(routine IN_LIST blas_routines)
      string(APPEND front "__asm__(\".symver ${symbol}_, ${symbol}_@TEGULA, remove\");\n")
    endif()
  endforeach()
endforeach()
string(APPEND front "struct Routine* const routines[] = {${all}NULL};\n")
file(CONFIGURE OUTPUT symbols.c CONTENT "@front@" @ONLY)
file(CONFIGURE OUTPUT symbols.cpp CONTENT "${module}" @ONLY)

add_library(tegula_scalapack_module MODULE grid.cpp invocation.cpp operand.cpp ${CMAKE_CURRENT_BINARY_DIR}/symbols.cpp)
set_target_properties(tegula_scalapack_module PROPERTIES
  PREFIX "" OUTPUT_NAME scalapack-${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:tegula_scalapack>/tegula)
target_include_directories(tegula_scalapack_module PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tegula_scalapack_module PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(tegula_scalapack_module PRIVATE tegula fmt::fmt)
target_link_options(tegula_scalapack_module PRIVATE LINKER:--no-undefined)

add_library(tegula_scalapack SHARED front/choice.c front/entry.c front/lookup.c front/module.c front/rule.c
  front/tally.c ${CMAKE_CURRENT_BINARY_DIR}/symbols.c)
tegula_library(tegula_scalapack scalapack "p[sdcz]*_" SYMBOL_VERSION TEGULA)
target_link_options(tegula_scalapack INTERFACE LINKER:--no-as-needed)  # The linker would see no use of it in PBLAS calls.
add_dependencies(tegula_scalapack tegula_scalapack_module)
target_include_directories(tegula_scalapack PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(tegula_scalapack PRIVATE c_std_11)
target_compile_definitions(tegula_scalapack PRIVATE
  _GNU_SOURCE TEGULA_MODULE="tegula/$<TARGET_FILE_NAME:tegula_scalapack_module>")
target_link_libraries(tegula_scalapack PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
