# Only its report has tests. `./dev bench` builds and runs the rest.
add_subdirectory(report EXCLUDE_FROM_ALL)
add_subdirectory(report_tests)
add_subdirectory(peers/wire EXCLUDE_FROM_ALL)
add_subdirectory(hurried_clock EXCLUDE_FROM_ALL)

ecsd_program(ecsd_bench
    ecsd_client ecsd::collections ecsd_bench_report ecsd_test_daemon CLI11::CLI11 fmt::fmt)
set_target_properties(ecsd_bench PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(ecsd_bench PRIVATE
    ECSD_PYTHON="${ECSD_PYTHON}"
    ECSD_ANALYSTS_PYTHON="${PROJECT_SOURCE_DIR}/build/conda/analysis/bin/python"
    ECSD_SCIPY_PYTHON="${PROJECT_SOURCE_DIR}/build/conda/scipy/bin/python"
    ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    ECSD_BENCH_WIRE="$<TARGET_FILE:ecsd_bench_wire>"
    ECSD_BENCH_HURRIED_CLOCK="$<TARGET_FILE:ecsd_bench_hurried_clock>"
    ECSD_ECSCTL="$<TARGET_FILE:ecsctl>"
    ECSD_EXAMPLE_TRAILS="$<TARGET_FILE:ecsd_example_trails>")
add_dependencies(ecsd_bench ecsd_bench_wire ecsd_bench_hurried_clock ecsctl ecsd_example_realm
    ecsd_example_trails)

# References that are measured only where they are installed.
find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
    add_subdirectory(peers/entt EXCLUDE_FROM_ALL)
    target_link_libraries(ecsd_bench PRIVATE ecsd_bench_entt)
endif()
find_path(ECSD_BOOST_INCLUDE_DIR boost/unordered/unordered_flat_map.hpp)
if(ECSD_BOOST_INCLUDE_DIR)
    add_subdirectory(peers/boost EXCLUDE_FROM_ALL)
    target_link_libraries(ecsd_bench PRIVATE ecsd_bench_boost)
endif()
