if(NOT TARGET mpitwin_kernels_smpi)
  return()
endif()

add_executable(diagnosis_cluster blueprint.cpp cluster.cpp saboteur.cpp)
mpitwin_warnings(diagnosis_cluster)
target_link_libraries(diagnosis_cluster PRIVATE mpitwin_analysis)

mpitwin_rank_program(diagnosis_ranks smpi faults.cpp ${PROJECT_SOURCE_DIR}/src/mpitwin/kernels/runner/main.cpp)
target_link_libraries(diagnosis_ranks PRIVATE mpitwin_kernels_smpi)
target_link_options(diagnosis_ranks PRIVATE LINKER:-Bsymbolic-functions)

add_executable(diagnosis_formula formula.cpp ${PROJECT_SOURCE_DIR}/tests/analysis/diagnose/paper_cluster.cpp)
mpitwin_warnings(diagnosis_formula)
target_include_directories(diagnosis_formula PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(diagnosis_formula PRIVATE -O1)
target_link_libraries(diagnosis_formula PRIVATE mpitwin_analysis)
