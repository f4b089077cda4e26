ecsd_library(ecsd_peer PUBLIC ecsd_base)
ecsd_effort(ecsd_peer cold)
