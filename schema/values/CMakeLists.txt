# The bytes that a description gives meaning to.
ecsd_library(ecsd_values PUBLIC ecsd_types)
