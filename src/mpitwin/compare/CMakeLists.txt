mpitwin_module(compare USES base stats scenario results topology model importers launch)
