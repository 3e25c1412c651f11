mpitwin_module(stats USES base)
