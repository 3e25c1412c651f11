mpitwin_module(scenario USES base LIBRARIES tomlplusplus::tomlplusplus)
