# Built by scripts/fuzz, which compiles every module with the sanitizers and libFuzzer's coverage.
add_executable(fuzzer targets.cpp)
mpitwin_warnings(fuzzer)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE mpitwin_platform mpitwin_scenario)

list(JOIN MPITWIN_PURE_MODULES "|" pure_modules)
list(TRANSFORM MPITWIN_PURE_MODULES APPEND _tests OUTPUT_VARIABLE pure_tests)
add_custom_target(sanitized DEPENDS fuzzer ${pure_tests})
add_custom_target(run_pure_tests USES_TERMINAL WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND ${CMAKE_CTEST_COMMAND} --output-on-failure --tests-regex "^(${pure_modules})$" VERBATIM)
