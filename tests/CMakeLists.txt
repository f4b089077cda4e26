include(Catch)

# ecsd_tests(TARGET dependency...) makes one test program of the current folder.
function(ecsd_tests target)
    ecsd_program(${target} ecsd_test_support ${ARGN})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    ecsd_effort(${target} test)
    catch_discover_tests(${target} PROPERTIES LABELS ${target})
endfunction()

add_subdirectory(support)
add_subdirectory(collections)
add_subdirectory(schema)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(end_to_end)
add_subdirectory(simulation)
add_subdirectory(bench)
add_subdirectory(docker)
