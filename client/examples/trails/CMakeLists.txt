ecsd_program(ecsd_example_trails ecsd::client ecsd_example_game ecsd_schema_file CLI11::CLI11)
target_compile_definitions(ecsd_example_trails PRIVATE
    TRAILS_SCHEMA="${PROJECT_SOURCE_DIR}/samples/trails.fbs")
