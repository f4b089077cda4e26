ecsd_tests(ecsd_example_tests ecsd_client ecsd_example_game ecsd_test_daemon)
target_compile_definitions(ecsd_example_tests PRIVATE
    ECSD_EXAMPLE_TRAILS="$<TARGET_FILE:ecsd_example_trails>")
add_dependencies(ecsd_example_tests ecsd_example_trails)

add_subdirectory(realm)

if(TARGET ecsd_example_entt)
    add_subdirectory(entt)
endif()
