ecsd_library(ecsd_commands PUBLIC ecsd_records)
