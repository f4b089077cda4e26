include(Catch)

# ecsd_tests(TARGET dependency...) makes one test program of the current folder.
function(ecsd_tests target)
    ecsd_program(${target} ecsd_test_support ${ARGN})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    ecsd_effort(${target} test)
    # `./dev setup` leaves promtool and etcd in that folder.
    catch_discover_tests(${target} PROPERTIES LABELS ${target}
        ENVIRONMENT_MODIFICATION PATH=path_list_append:${PROJECT_SOURCE_DIR}/build/tools/bin)
endfunction()

# Debian's modules belong to its own Python, which may not be first on the path.
find_program(ECSD_PYTHON python3 HINTS /usr/bin)

# They are the same in every build, so by default they run only against the quickest programs.
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release optimised)
option(ECSD_PYTHON_TESTS "Run the tests that are written in Python" ${optimised})

# ecsd_pytest(NAME COST [flag...]) makes one test of the current folder, which ECSD_PYTHON runs.
# `./dev test release NAME` runs it alone.
function(ecsd_pytest name cost)
    if(NOT ECSD_PYTHON_TESTS)
        return()
    endif()
    add_test(NAME ${name} COMMAND ${ECSD_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${ARGN}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${name} COST ${cost} ENVIRONMENT
        "ECSD_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};ECSD_BUILD_DIR=${PROJECT_BINARY_DIR}")
    add_custom_target(${name})
    add_dependencies(${name}
        ecsd ecsctl ecsd_example_realm ecsd_example_trails ecsd_isolated_client)
endfunction()

add_subdirectory(support)
add_subdirectory(collections)
add_subdirectory(schema)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(conformance)
add_subdirectory(end_to_end)
add_subdirectory(simulation)
add_subdirectory(failover_model)
add_subdirectory(fuzz)
add_subdirectory(bench)
add_subdirectory(golden)
add_subdirectory(operations)
add_subdirectory(packaging)
add_subdirectory(portability)
add_subdirectory(docker)
add_subdirectory(docs)
add_subdirectory(soak)
add_subdirectory(chaos)
