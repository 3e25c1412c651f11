mpitwin_module(compare USES base stats scenario results topology importers launch)
