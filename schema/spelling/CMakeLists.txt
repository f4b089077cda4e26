# Names, paths and times, as people write them.
ecsd_library(ecsd_spelling PUBLIC ecsd_types)
