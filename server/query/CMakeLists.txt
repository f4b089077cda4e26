# Filters, orders, aggregates and updates: how they are planned, and how they run on a world.
ecsd_library(ecsd_query PUBLIC ecsd_expressions ecsd_world)
# Every function gives the same bits on every build.
target_compile_options(ecsd_query PRIVATE -fno-fast-math -ffp-contract=off)
