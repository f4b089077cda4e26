ecsd_flatc(ecsd_example_game SCHEMAS
    ${PROJECT_SOURCE_DIR}/samples/game.fbs
    ${PROJECT_SOURCE_DIR}/samples/trails.fbs
    ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs
    OPTIONS --reflect-names)

add_subdirectory(move)
add_subdirectory(realm)
add_subdirectory(trails)

find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
    add_subdirectory(entt)
endif()
