ecsd_flatc(ecsd_example_realm_schema SCHEMAS
    ${PROJECT_SOURCE_DIR}/samples/realm.fbs
    ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs
    OPTIONS --reflect-names)

add_subdirectory(gateway)
add_subdirectory(mover)

add_custom_target(ecsd_example_realm)
add_dependencies(ecsd_example_realm realm_gateway realm_mover)
