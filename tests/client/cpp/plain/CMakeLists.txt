# A user's own structs. Some lie outside any namespace, so they need a program of their own.

# The manual's C++ blocks become one program: a block that starts with a comment that says
# "namespace scope" goes there, and each of the others becomes a scope in one test.
set(manual ${PROJECT_SOURCE_DIR}/docs/reference/cpp-client.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} rest)
string(REPLACE [["replica.example:7340"]] "replica_daemon.address()" rest "${rest}")
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(block MATCHES "^//[^\n]*namespace scope")
        string(APPEND declarations "${block}")
    else()
        string(APPEND statements "{\n${block}}\n")
    endif()
endwhile()
file(CONFIGURE OUTPUT manual_declarations.inc CONTENT "@declarations@" @ONLY)
file(CONFIGURE OUTPUT manual_statements.inc CONTENT "@statements@" @ONLY)

ecsd_flatc(ecsd_bare SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/bare.fbs)
ecsd_tests(ecsd_client_plain_tests ecsd_client_test_support ecsd_example_game ecsd_bare)
target_include_directories(ecsd_client_plain_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ecsd_client_plain_tests PRIVATE
    ECSD_EXAMPLE_MOVE="$<TARGET_FILE:ecsd_example_move>")
add_dependencies(ecsd_client_plain_tests ecsd_example_move)
set_source_files_properties(manual_test.cpp PROPERTIES COMPILE_OPTIONS
    "-Wno-unused;-Wno-unused-parameter")
