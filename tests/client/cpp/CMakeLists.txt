set(game_schemas ${PROJECT_SOURCE_DIR}/samples/game.fbs ${PROJECT_SOURCE_DIR}/samples/trails.fbs
    ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs)
ecsd_flatc(ecsd_game_reflected SCHEMAS ${game_schemas} ${CMAKE_CURRENT_SOURCE_DIR}/story.fbs
    OPTIONS --gen-mutable --gen-compare --gen-name-strings --reflect-names)
ecsd_flatc(ecsd_nameless_reflected SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/nameless.fbs
    OPTIONS --reflect-types --scoped-enums)

add_subdirectory(support)
add_subdirectory(plain)

ecsd_tests(ecsd_client_tests ecsd_client_test_support ecsd_game_reflected ecsd_nameless_reflected)
