mpitwin_module(emulation USES base process results topology LIBRARIES nlohmann_json::nlohmann_json)

add_executable(mpitwin-emu main.cpp)
mpitwin_warnings(mpitwin-emu)
target_link_libraries(mpitwin-emu PRIVATE mpitwin_emulation)

mpitwin_preload(mpitwin-mpich mpich.c)
