ecsd_tests(schema_tests ecsd_schema ecsd_test_model)

add_subdirectory(json)
