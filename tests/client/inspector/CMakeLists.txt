# The page is the same in every build, so it is tested once, against the quickest programs.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    file(GLOB tests CONFIGURE_DEPENDS *.test.js)
    add_test(NAME inspector COMMAND node --test --test-concurrency=1 --test-reporter=spec ${tests})
    set_tests_properties(inspector PROPERTIES
        ENVIRONMENT ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COST 50 TIMEOUT 600)
endif()
