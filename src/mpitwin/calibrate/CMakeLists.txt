mpitwin_module(calibrate USES base stats topology model scenario results)
