mpitwin_module(platform USES base results topology model)
