mpitwin_module(base LIBRARIES Boost::headers)
target_compile_definitions(mpitwin_base PRIVATE MPITWIN_VERSION="${PROJECT_VERSION}")
