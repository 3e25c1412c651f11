mpitwin_module(exec USES base stats results scenario process launch)

# Loaded into the user's own program, so it is C and links nothing of ours or of any MPI.
add_library(mpitwin-stopwatch MODULE stopwatch.c)
set_target_properties(mpitwin-stopwatch PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
mpitwin_warnings(mpitwin-stopwatch)
target_link_libraries(mpitwin-stopwatch PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(mpitwin mpitwin-stopwatch)
