mpitwin_module(topology USES base LIBRARIES Boost::graph pugixml::pugixml)
