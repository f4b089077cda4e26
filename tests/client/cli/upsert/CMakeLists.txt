ecsd_tests(upsert_tests ecsd_notation ecsd_sheet ecsd_sheet_reader ecsd_test_daemon ecsd_upsert)
add_dependencies(upsert_tests ecsctl)
target_compile_definitions(upsert_tests PRIVATE ECSCTL_PATH="$<TARGET_FILE:ecsctl>")
