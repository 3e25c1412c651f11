mpitwin_module(plan USES base stats topology model)
