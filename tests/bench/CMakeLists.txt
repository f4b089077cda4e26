# Not a test: `./dev bench` builds and runs it.
ecsd_program(ecsd_bench ecsd::client ecsd_test_daemon CLI11::CLI11 fmt::fmt)
set_target_properties(ecsd_bench PROPERTIES EXCLUDE_FROM_ALL ON)
# Debian's modules belong to its own Python, which may not be first on the path.
find_program(ECSD_PYTHON python3 HINTS /usr/bin)
target_compile_definitions(ecsd_bench PRIVATE
    ECSD_PYTHON="${ECSD_PYTHON}"
    ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    ECSD_EXAMPLE_TRAILS="$<TARGET_FILE:ecsd_example_trails>")
add_dependencies(ecsd_bench ecsd_example_trails)
