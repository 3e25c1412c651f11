mpitwin_module(sweep USES base stats scenario results topology model process emulation launch)
