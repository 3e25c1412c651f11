mpitwin_module(stats USES base LIBRARIES Boost::headers)
