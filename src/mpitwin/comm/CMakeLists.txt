mpitwin_module(comm USES base stats)
