mpitwin_module(exec USES base stats results scenario topology process launch)
mpitwin_preload(mpitwin-stopwatch stopwatch.c)
