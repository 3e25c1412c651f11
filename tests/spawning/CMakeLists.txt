# Real spawns need a program whose copies can be spawned, so these tests have a main of their own.
mpitwin_rank_program(spawning_tests mpi main.cpp)
target_link_libraries(spawning_tests PRIVATE mpitwin_patterns_mpi test_support)
mpitwin_launch_test(spawning spawning_tests mpi 2)
set_tests_properties(spawning PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
if(TARGET commands_tests)
  add_dependencies(commands_tests spawning_tests)
endif()

# With no rank to spare, the example spawns.
mpitwin_launch_test(example_elastic.spawning example_elastic_mpi mpi 2)
set_tests_properties(example_elastic.spawning PROPERTIES SKIP_REGULAR_EXPRESSION "ranks are parked")
