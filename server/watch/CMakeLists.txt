ecsd_library(ecsd_watch PUBLIC ecsd_commands)
