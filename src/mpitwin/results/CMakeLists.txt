mpitwin_module(results USES base stats LIBRARIES nlohmann_json::nlohmann_json)
