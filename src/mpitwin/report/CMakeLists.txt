find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
mpitwin_module(report USES base stats scenario results topology model platform compare diagnose
               LIBRARIES Boost::headers)
target_include_directories(mpitwin_report SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
