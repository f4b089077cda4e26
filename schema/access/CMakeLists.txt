ecsd_library(ecsd_access PUBLIC ecsd_base)
