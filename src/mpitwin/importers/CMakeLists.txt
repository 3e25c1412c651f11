mpitwin_module(importers USES base stats results)
