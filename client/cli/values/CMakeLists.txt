# Entities and values as people write them, for the commands and the inspector.
ecsd_library(ecsd_values PUBLIC ecsd_client ecsd_schema_file)
