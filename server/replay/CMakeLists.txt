ecsd_library(ecsd_replay PUBLIC ecsd_journal ecsd_json)
