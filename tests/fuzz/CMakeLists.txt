# Built by scripts/fuzz, which compiles every folder with the sanitizers and libFuzzer's coverage.
add_executable(fuzzer targets.cpp)
mpitwin_warnings(fuzzer)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE mpitwin_analysis mpitwin_trace test_support)

list(JOIN MPITWIN_PURE_FOLDERS "|" pure_folders)
list(TRANSFORM MPITWIN_PURE_FOLDERS APPEND _tests OUTPUT_VARIABLE pure_tests)
add_custom_target(sanitized DEPENDS fuzzer ${pure_tests})
add_custom_target(run_pure_tests USES_TERMINAL WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND ${CMAKE_CTEST_COMMAND} --output-on-failure --tests-regex "^(${pure_folders})$" VERBATIM)
