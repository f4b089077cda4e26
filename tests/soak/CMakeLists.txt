# The real run is `./dev soak`. A few seconds show only that it still works.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    # Debian's modules belong to its own Python, which may not be first on the path.
    find_program(ECSD_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME soak_verdict
        COMMAND ${ECSD_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    add_test(NAME soak_briefly
        COMMAND ${ECSD_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/soak.py --minutes 0.05 --no-thresholds)
    set(modules ${PROJECT_SOURCE_DIR}/client/python:${PROJECT_SOURCE_DIR}/tests/client/python)
    set_tests_properties(soak_briefly PROPERTIES
        ENVIRONMENT "ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${modules}")
endif()
