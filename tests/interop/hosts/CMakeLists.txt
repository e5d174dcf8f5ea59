# The ways in which a program comes by the drop-in and by its ScaLAPACK.

add_compile_definitions(_GNU_SOURCE)
set(drop_in $<TARGET_FILE:tegula_scalapack>)

# host_run(NAME PROGRAM [PRELOAD path] [FAILS_WITH pattern] [RANKS n] [FLAGS ...]): the preload reaches the launcher too.
function(host_run name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "PRELOAD;FAILS_WITH" "")
  tegula_run(drop-in.${name} ${program} PLAIN ${arg_UNPARSED_ARGUMENTS}
             ENVIRONMENT LD_PRELOAD=${arg_PRELOAD} LD_BIND_NOW=1 TEGULA_ROUTINES=all)
  if(arg_FAILS_WITH)
    set_tests_properties(drop-in.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${arg_FAILS_WITH}")
  endif()
endfunction()

# plugin(NAME SOURCE LIBRARY...): sets the variable NAME to its path.
function(plugin name source)
  add_library(tegula-${name}-plugin MODULE ${source})
  target_link_libraries(tegula-${name}-plugin PRIVATE ${ARGN})
  set(${name} $<TARGET_FILE:tegula-${name}-plugin> PARENT_SCOPE)
endfunction()

add_test(NAME drop-in.loads-nothing-until-called COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/unused.sh ${drop_in})

add_executable(tegula-host host.c)
target_link_libraries(tegula-host PRIVATE ${CMAKE_DL_LIBS})

plugin(ilp64 ilp64.c ${CMAKE_DL_LIBS})
host_run(passes-on-64-bit-integers tegula-host PRELOAD ${drop_in} FLAGS direct ${ilp64})

add_library(tegula_static_blacs STATIC static_blacs.c static_pblas.c)
target_link_libraries(tegula_static_blacs PUBLIC MPI::MPI_CXX)
add_executable(tegula-static-host static_host.c)
target_link_libraries(tegula-static-host PRIVATE tegula_scalapack tegula_static_blacs)
host_run(finds-a-static-blacs tegula-static-host RANKS 1)

add_executable(tegula-bare-host static_host.c static_pblas.c)
target_link_libraries(tegula-bare-host PRIVATE tegula_scalapack MPI::MPI_CXX)
target_link_options(tegula-bare-host PRIVATE LINKER:--allow-shlib-undefined)
host_run(says-that-blacs-is-missing tegula-bare-host RANKS 1 FAILS_WITH "tegula: [a-z_]+: .* has loaded no ScaLAPACK")

if(NOT TEGULA_SCALAPACK)
  return()
endif()

plugin(plain solver.c ${TEGULA_SCALAPACK})
plugin(linked solver.c tegula_scalapack ${TEGULA_SCALAPACK})
host_run(takes-the-callers-scalapack-of-two tegula-host PRELOAD ${drop_in} RANKS 2 FLAGS direct ${ilp64} ${plain})
host_run(finds-scalapack-after-a-tail-call tegula-host PRELOAD ${drop_in} RANKS 2 FLAGS indirect ${plain})
host_run(works-linked-into-a-plugin tegula-host RANKS 2 FLAGS direct ${linked})
host_run(works-linked-and-preloaded tegula-host PRELOAD ${drop_in} RANKS 2 FLAGS direct ${linked})

add_executable(tegula-mixed-sizes mixed_sizes.c)
target_link_libraries(tegula-mixed-sizes PRIVATE ${TEGULA_SCALAPACK} MPI::MPI_CXX)
add_test(NAME drop-in.takes-the-calls-that-it-is-told-to
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/choices.sh ${drop_in} $<TARGET_FILE:tegula-mixed-sizes> ${MPIEXEC_EXECUTABLE})

add_custom_command(OUTPUT copy.so link.so DEPENDS tegula_scalapack
                   COMMAND ${CMAKE_COMMAND} -E copy ${drop_in} copy.so
                   COMMAND ${CMAKE_COMMAND} -E create_symlink ${drop_in} link.so)
add_custom_target(tegula-drop-in-elsewhere ALL DEPENDS copy.so link.so)
host_run(finds-its-module-through-a-link tegula-host PRELOAD ./link.so RANKS 1 FLAGS direct ${plain})
host_run(says-that-its-module-is-missing tegula-host PRELOAD ./copy.so RANKS 1 FLAGS direct ${plain}
         FAILS_WITH "cannot load its module: [^\n]*/tegula/scalapack-")

if(TEGULA_INSTALL)
  add_test(NAME drop-in.works-from-a-moved-prefix
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR} ${TEGULA_SCALAPACK})
endif()
