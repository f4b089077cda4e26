ecsd_library(ecsd_inspect PUBLIC ecsd_schema PRIVATE ecsd_replay ecsd_json)
ecsd_effort(ecsd_inspect cold)
