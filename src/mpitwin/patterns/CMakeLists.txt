mpitwin_module(patterns USES base comm plan)
