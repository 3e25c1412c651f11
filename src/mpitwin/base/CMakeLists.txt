mpitwin_module(base)
target_compile_definitions(mpitwin_base PRIVATE MPITWIN_VERSION="${PROJECT_VERSION}")
