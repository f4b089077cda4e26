# A game that has its own releases of the libraries that ecsd is built from, and its own code for
# ecsd's protocol.
cmake_minimum_required(VERSION 3.22)
project(rival LANGUAGES CXX)

find_package(ecsd REQUIRED)
find_path(LIBRARY_HEADERS asio.hpp REQUIRED)
find_program(FLATC flatc REQUIRED)

set(schemas ${PROJECT_SOURCE_DIR}/game.fbs ${ecsd_SCHEMA_DIR}/ecsd.fbs
    ${ecsd_SCHEMA_DIR}/protocol.fbs)
add_custom_command(OUTPUT game_generated.h ecsd_generated.h protocol_generated.h DEPENDS ${schemas}
    COMMAND ${FLATC} --cpp --scoped-enums --reflect-names -I ${ecsd_SCHEMA_DIR} ${schemas})

add_executable(rival main.cpp game_generated.h)
target_include_directories(rival SYSTEM PRIVATE ${PROJECT_BINARY_DIR} ${LIBRARY_HEADERS})
target_compile_definitions(rival PRIVATE FMT_HEADER_ONLY)
target_link_libraries(rival PRIVATE ecsd::client)
