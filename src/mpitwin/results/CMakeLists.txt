mpitwin_module(results USES base stats LIBRARIES $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
