# Standard output, for both ecsd and ecsctl.
ecsd_library(ecsd_output PUBLIC ecsd_base)
