# How one schema, and its values, become another.
ecsd_library(ecsd_migration PUBLIC ecsd_values)
