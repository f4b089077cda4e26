cmake_minimum_required(VERSION 3.22)

set(version_header collections/include/ecsd/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define ECSD_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(ecsd VERSION ${version} DESCRIPTION "A storage daemon for entity-component worlds"
    LANGUAGES CXX)

# Each part needs the one before it. With none, what is left is the header-only collections. The
# programs run only on Linux.
include(CMakeDependentOption)
option(ECSD_CLIENT "Build the C++ client library" ON)
cmake_dependent_option(ECSD_PROGRAMS "Build ecsd, ecsctl and the examples" ${PROJECT_IS_TOP_LEVEL}
    "ECSD_CLIENT;NOT WIN32;NOT APPLE" OFF)
cmake_dependent_option(ECSD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL}
    ECSD_PROGRAMS OFF)
option(ECSD_PRECOMPILE "Compile the headers that most files use only once" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(collections)

if(ECSD_CLIENT)
    include(cmake/client_dependencies.cmake)
    add_subdirectory(schema)
    add_subdirectory(client/cpp)
endif()

if(ECSD_PROGRAMS)
    include(cmake/program_dependencies.cmake)
    add_subdirectory(schema/access)
    add_subdirectory(schema/access/tokens)
    add_subdirectory(schema/expressions)
    add_subdirectory(schema/history/encoding)
    add_subdirectory(schema/history/printing)
    add_subdirectory(schema/json)
    add_subdirectory(schema/listening)
    add_subdirectory(schema/migration)
    add_subdirectory(schema/output)
    add_subdirectory(schema/peer)
    add_subdirectory(schema/schema_file)
    add_subdirectory(schema/sheet)
    add_subdirectory(schema/spelling)
    add_subdirectory(schema/values)
    add_subdirectory(server)
    add_subdirectory(client/http)
    add_subdirectory(client/notation)
    add_subdirectory(client/cli)
    add_subdirectory(client/inspector)
    add_subdirectory(client/examples)
endif()

if(ECSD_TESTS)
    find_package(Catch2 REQUIRED)
    enable_testing()
    add_subdirectory(tests)
endif()

if(ECSD_PRECOMPILE AND ECSD_PROGRAMS AND PROJECT_IS_TOP_LEVEL)
    include(cmake/precompiled.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(packaging)
endif()
