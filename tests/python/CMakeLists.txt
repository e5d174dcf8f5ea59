# The package in python/ of the build folder, with the Python that it was built for.

add_executable(tegula-python IMPORTED)
set_target_properties(tegula-python PROPERTIES IMPORTED_LOCATION ${TEGULA_PYTHON})

function(python_run name)
  tegula_run(python${name} tegula-python PLAIN ${ARGN}
             ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
endfunction()

set(pytest -m pytest -q -p no:cacheprovider)
python_run("" FLAGS ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
python_run(.ranks.2 RANKS 2 FLAGS ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/on_ranks.py)
python_run(.ranks.3 RANKS 3 FLAGS ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/on_ranks.py)
python_run(.example.batch FLAGS ${PROJECT_SOURCE_DIR}/examples/batch.py)
set_tests_properties(python.example.batch PROPERTIES PASS_REGULAR_EXPRESSION "point 42: not_finite\nhalf way: .0.5 1.5 2.5.")
if(TEGULA_MPI)
  python_run(.example.pca RANKS 2 FLAGS ${PROJECT_SOURCE_DIR}/examples/pca.py)
  set_tests_properties(python.example.pca PROPERTIES PASS_REGULAR_EXPRESSION "3 components explain 99% of")
endif()
