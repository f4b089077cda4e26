ecsd_library(ecsd_world PUBLIC ecsd_memory ecsd_migration PRIVATE PkgConfig::xxhash)
# A migration gives the same bits on every build.
target_compile_options(ecsd_world PRIVATE -fno-fast-math -ffp-contract=off)
# Here and in all that is built on the world, a switch that leaves out a kind does not compile.
target_compile_options(ecsd_world PUBLIC -Werror=switch)
