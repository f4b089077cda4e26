ecsd_tests(ecsd_debugger_tests ecsd_client ecsd_schema_file ecsd_test_daemon)
add_dependencies(ecsd_debugger_tests ecsctl)
target_compile_definitions(ecsd_debugger_tests PRIVATE
    ECSD_MANUAL="${PROJECT_SOURCE_DIR}/docs/debugging.md")
