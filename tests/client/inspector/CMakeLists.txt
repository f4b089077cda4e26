add_subdirectory(past)

# The page is the same in every build, so it is tested once, against the quickest programs.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
    set(run node --test --test-concurrency=1 --test-reporter=spec)
    file(GLOB tests CONFIGURE_DEPENDS *.test.js)
    add_test(NAME inspector COMMAND ${run} ${tests})
    # Browsers differ in what they tell a field that has the focus, so editing is tested in two.
    add_test(NAME inspector_firefox COMMAND ${run} editing.test.js panel.test.js
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(inspector inspector_firefox PROPERTIES
        ENVIRONMENT ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} COST 50 TIMEOUT 600)
    set_property(TEST inspector_firefox APPEND PROPERTY ENVIRONMENT ECSD_BROWSER=firefox)
endif()
