ecsd_tests(schema_file_tests ecsd_schema_file)
target_include_directories(schema_file_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/tests/schema/json)
