option(ECSD_LIBFUZZER "Link fuzz_tests with libFuzzer, in place of its own driver" OFF)

ecsd_program(fuzz_tests ecsd_net ecsd_debugger ecsd_replay ecsd_import ecsd_notation ecsd_fake_disk
    ecsd_etcd ecsd_sheet_reader ecsd_test_model ecsd_tokens ecsd_test_wire)
set_target_properties(fuzz_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
ecsd_effort(fuzz_tests test)
# The daemon's allocator, for its ceilings; and TemporaryDirectory, without building the daemon.
target_sources(fuzz_tests PRIVATE
    ${PROJECT_SOURCE_DIR}/server/operator_new.cpp ../support/daemon/process.cpp)
target_sources(fuzz_tests PRIVATE ../support/watch_model/leaks.cpp)
target_compile_definitions(fuzz_tests PRIVATE ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(ECSD_LIBFUZZER)
    set_source_files_properties(driver.cpp PROPERTIES HEADER_FILE_ONLY ON)
    # Only the product's branches should steer the search.
    target_compile_options(fuzz_tests PRIVATE -fno-sanitize=fuzzer-no-link)
    target_link_options(fuzz_tests PRIVATE -fsanitize=fuzzer)
else()
    file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_target.cpp)
    list(TRANSFORM files REPLACE "_target.cpp" "" OUTPUT_VARIABLE names)
    foreach(name IN LISTS names)
        add_test(NAME fuzz_${name} COMMAND fuzz_tests)
        set_tests_properties(fuzz_${name} PROPERTIES
            ENVIRONMENT ECSD_FUZZ_TARGET=${name} LABELS fuzz_tests)
    endforeach()
endif()
