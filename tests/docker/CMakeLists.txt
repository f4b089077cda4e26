# These need no container tool. The image holds an optimised build, so only that one is tested.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    find_program(ECSD_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME docker
        COMMAND ${ECSD_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(docker PROPERTIES ENVIRONMENT ECSD_BUILD_DIR=${PROJECT_BINARY_DIR} COST 10)
endif()
