mpitwin_module(model USES base stats topology results LIBRARIES Boost::serialization)
