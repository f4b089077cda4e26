ecsd_library(ecsd_memory PUBLIC ecsd_base)
