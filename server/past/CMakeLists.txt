# The program of a reader: the process in which a server has its past read.
ecsd_library(ecsd_past PUBLIC ecsd_replay PRIVATE ecsd_debugger ecsd_net)
ecsd_effort(ecsd_past cold)
