cmake_minimum_required(VERSION 3.22)
project(ecsd VERSION 0.1.0 DESCRIPTION "A storage daemon for entity-component worlds" LANGUAGES CXX)

option(ECSD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(collections)
add_subdirectory(schema)
add_subdirectory(server)
add_subdirectory(client/cpp)
add_subdirectory(client/http)
add_subdirectory(client/cli)

if(ECSD_TESTS)
    enable_testing()
    add_subdirectory(client/examples)
    add_subdirectory(tests)
endif()
