ecsd_library(ecsd_world PUBLIC ecsd_memory PRIVATE PkgConfig::xxhash)
# An update gives the same bits on every build.
target_compile_options(ecsd_world PRIVATE -fno-fast-math -ffp-contract=off)
