# The program carries its schema, with the included file in place, so it runs wherever it is copied.
set(samples ${PROJECT_SOURCE_DIR}/samples)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${samples}/game.fbs ${samples}/trails.fbs)
file(READ ${samples}/game.fbs game_text)
file(READ ${samples}/trails.fbs trails_text)
string(REPLACE "include \"game.fbs\";" "${game_text}" trails_text "${trails_text}")
file(CONFIGURE OUTPUT trails_schema.inc CONTENT "R\"fbs(@trails_text@)fbs\"\n" @ONLY)

ecsd_program(ecsd_example_trails ecsd_client ecsd_example_game ecsd_schema_file CLI11::CLI11)
target_include_directories(ecsd_example_trails PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
