# As with the Python client, which some of these use, only the optimised build is tested.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    find_program(ECSD_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME golden
        COMMAND ${ECSD_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(golden PROPERTIES
        ENVIRONMENT ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} LABELS golden COST 10)
    # For `./dev test release golden`.
    add_custom_target(golden)
    add_dependencies(golden ecsd ecsctl)
endif()
