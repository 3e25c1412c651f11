mpitwin_module(diagnose USES base stats topology plan results
               LIBRARIES nlohmann_json::nlohmann_json)
