ecsd_library(ecsd_upsert PUBLIC ecsd_import PRIVATE ecsd_access ecsd_sheet)
