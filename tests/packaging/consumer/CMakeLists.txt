# A user's project. It takes ecsd from the git repository at FROM_GIT, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

option(WITH_CLIENT "Use the client, and not only the collections" ON)

if(FROM_GIT)
    include(FetchContent)
    set(ECSD_CLIENT ${WITH_CLIENT})
    FetchContent_Declare(ecsd GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(ecsd)
elseif(WITH_CLIENT)
    find_package(ecsd 1.0 REQUIRED)
else()
    find_package(ecsd 1.0 REQUIRED COMPONENTS collections)
endif()

# A name that ecsd's own build uses too.
add_custom_target(generated)

add_executable(pool pool.cpp)
target_link_libraries(pool PRIVATE ecsd::collections)

if(WITH_CLIENT)
    if(NOT EXISTS ${ecsd_SCHEMA_DIR}/ecsd.fbs)
        message(FATAL_ERROR "There is no ecsd.fbs in ${ecsd_SCHEMA_DIR}")
    endif()
    # Engines load such code as a plug-in.
    add_library(healer SHARED healer.cpp)
    target_link_libraries(healer PRIVATE ecsd::client)
    add_executable(heal heal.cpp)
    target_link_libraries(heal PRIVATE healer)
endif()
