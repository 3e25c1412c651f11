set(check -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src/mpitwin ${check})

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/planted/kernels/bad.cpp "#include \"mpitwin/launch/job.hpp\"\n")
add_test(NAME layering.planted
         COMMAND ${CMAKE_COMMAND} -DSOURCES=${CMAKE_CURRENT_BINARY_DIR}/planted ${check})
set_tests_properties(layering.planted PROPERTIES PASS_REGULAR_EXPRESSION "kernels may not use launch")
