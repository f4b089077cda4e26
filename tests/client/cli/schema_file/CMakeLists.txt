ecsd_tests(schema_file_tests ecsd_schema_file ecsd_test_daemon)
target_include_directories(schema_file_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/tests/schema/json)
