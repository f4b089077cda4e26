# The tests build game/ as a user's project. This target only shows its probe to linters and editors.
add_library(ecsd_probe OBJECT EXCLUDE_FROM_ALL game/probe.cpp)
set_target_properties(ecsd_probe PROPERTIES UNITY_BUILD OFF)
target_link_libraries(ecsd_probe PRIVATE ecsd::client)
