mpitwin_module(emulation USES base process results topology LIBRARIES nlohmann_json::nlohmann_json)

# Its one message in each direction needs no speed, and the JSON library takes long to optimise.
set_source_files_properties(protocol.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(mpitwin-emu main.cpp)
mpitwin_warnings(mpitwin-emu)
target_link_libraries(mpitwin-emu PRIVATE mpitwin_emulation)

mpitwin_preload(mpitwin-mpich mpich.c)
