add_executable(multicast_planning planning.cpp)
mpitwin_warnings(multicast_planning)
target_link_libraries(multicast_planning PRIVATE mpitwin_plan benchmark::benchmark_main)

if("mpi" IN_LIST MPITWIN_FLAVOURS)
  mpitwin_rank_program(multicast_execution mpi execution.cpp)
  target_link_libraries(multicast_execution PRIVATE mpitwin_patterns_mpi benchmark::benchmark)
endif()
