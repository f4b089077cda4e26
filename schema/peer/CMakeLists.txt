ecsd_library(ecsd_peer PUBLIC ecsd_schema)
ecsd_effort(ecsd_peer cold)
