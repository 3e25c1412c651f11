mpitwin_module(cli
  USES base results scenario topology model
       process platform importers emulation launch exec calibrate compare diagnose sweep report
  LIBRARIES CLI11::CLI11)

# CLI11 takes long to optimise. Not -O0: the linker takes this file's copies of std::string and
# std::vector for the whole program.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(mpitwin main.cpp)
mpitwin_warnings(mpitwin)
target_link_libraries(mpitwin PRIVATE mpitwin_cli)
add_dependencies(mpitwin mpitwin-emu mpitwin-mpich mpitwin-stopwatch)
