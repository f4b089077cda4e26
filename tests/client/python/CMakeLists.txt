# The package is the same in every build, so it is tested once, against the quickest daemon.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    # Debian's modules belong to its own Python, which may not be first on the path.
    find_program(ECSD_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME python
        COMMAND ${ECSD_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(python PROPERTIES
        ENVIRONMENT ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COST 30)
endif()
