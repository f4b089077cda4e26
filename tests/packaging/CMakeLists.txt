# The tests build these as users' projects. This target only shows them to linters and editors.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(ecsd_consumers OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(ecsd_consumers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(ecsd_consumers PRIVATE
    ecsd::client ecsd_asio ecsd_example_game ecsd_protocol fmt::fmt)
