mpitwin_module(platform USES base stats results topology model diagnose importers LIBRARIES Boost::headers)
