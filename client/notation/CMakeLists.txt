# Entities and values as people write them, for the commands and the inspector.
ecsd_library(ecsd_notation PUBLIC ecsd_client ecsd_schema_file ecsd_sheet)
