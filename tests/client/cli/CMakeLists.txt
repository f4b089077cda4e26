add_subdirectory(sheet)
add_subdirectory(upsert)

ecsd_tests(ecsctl_tests ecsd_test_daemon ecsd_values)
add_dependencies(ecsctl_tests ecsctl)
target_compile_definitions(ecsctl_tests PRIVATE
    ECSCTL_DIR="$<TARGET_FILE_DIR:ecsctl>"
    ECSD_FLATC="${ECSD_FLATC}"
    ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
