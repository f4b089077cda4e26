# The languages of `where` and of updates.
ecsd_library(ecsd_expressions PUBLIC ecsd_types)
