ecsd_library(ecsd_terminal PUBLIC ecsd_json)
