ecsd_library(ecsd_test_support PUBLIC Catch2::Catch2)
target_compile_definitions(ecsd_test_support PUBLIC
    ECSD_SAMPLES_DIR="${PROJECT_SOURCE_DIR}/samples")
# Catch2's runner is large, and nothing is gained by optimising it.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(daemon)
add_subdirectory(model)
add_subdirectory(watch_model)
add_subdirectory(fake_disk)
add_subdirectory(fake_etcd)
