# A change as it is stored: how it is written, read and applied.
ecsd_library(ecsd_records PUBLIC ecsd_query)
