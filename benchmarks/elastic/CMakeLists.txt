if("mpi" IN_LIST MPITWIN_FLAVOURS)
  mpitwin_rank_program(elastic_benchmark mpi main.cpp)
  target_link_libraries(elastic_benchmark PRIVATE mpitwin_patterns_mpi benchmark::benchmark)
endif()
