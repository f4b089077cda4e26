ecsd_library(ecsd_world PUBLIC ecsd_schema PRIVATE PkgConfig::xxhash)
