ecsd_library(ecsd_debugger PUBLIC ecsd_base PRIVATE ecsd_replay ecsd_json)
ecsd_effort(ecsd_debugger cold)
