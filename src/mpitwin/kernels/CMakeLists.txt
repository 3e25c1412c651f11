mpitwin_module(kernels USES base stats topology plan model scenario results diagnose comm patterns measure)
