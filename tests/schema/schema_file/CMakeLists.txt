set(schemas ${CMAKE_CURRENT_SOURCE_DIR}/schemas)
ecsd_flatc(rich_schema
    SCHEMAS ${schemas}/rich.fbs ${schemas}/parts.fbs ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs
    OPTIONS --scoped-enums)
ecsd_flatc(market_schema SCHEMAS ${schemas}/market.fbs OPTIONS --reflect-names)

ecsd_tests(schema_file_tests
    ecsd::client ecsd_schema_file ecsd_test_daemon market_schema rich_schema)
target_compile_definitions(schema_file_tests PRIVATE
    ECSD_FLATC="${ECSD_FLATC}"
    BUILTIN_SCHEMA_DIR="${PROJECT_SOURCE_DIR}/schema"
    TEST_SCHEMAS_DIR="${schemas}")
