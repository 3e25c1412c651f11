mpitwin_module(measure USES base stats topology scenario results comm)
