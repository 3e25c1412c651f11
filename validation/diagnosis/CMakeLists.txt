if(NOT TARGET mpitwin_runner_smpi)
  return()
endif()

add_executable(diagnosis_cluster cluster.cpp)
mpitwin_warnings(diagnosis_cluster)
target_link_libraries(diagnosis_cluster PRIVATE mpitwin_model)

mpitwin_rank_program(diagnosis_ranks smpi faults.cpp ${PROJECT_SOURCE_DIR}/src/mpitwin/runner/main.cpp)
target_link_libraries(diagnosis_ranks PRIVATE mpitwin_runner_smpi)
target_link_options(diagnosis_ranks PRIVATE LINKER:-Bsymbolic-functions)
