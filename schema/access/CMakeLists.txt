# What a token allows.
ecsd_library(ecsd_access PUBLIC ecsd_types)
