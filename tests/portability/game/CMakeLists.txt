# A user's project for another system. On Windows it finds an installation, and elsewhere it builds
# the source.
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES CXX)

set(checkout ${PROJECT_SOURCE_DIR}/../../..)
if(WIN32)
    find_package(ecsd REQUIRED)
else()
    add_subdirectory(${checkout} ecsd)
endif()

# program(NAME SOURCES file... [SCHEMAS file... [FLATC flag...]])
function(program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;SCHEMAS;FLATC")
    add_executable(${name} ${arg_SOURCES})
    target_include_directories(${name} PRIVATE ${checkout}/tests)
    target_link_libraries(${name} PRIVATE ecsd::client)
    if(arg_SCHEMAS)
        set(folder ${PROJECT_BINARY_DIR}/${name}.generated)
        set(schemas ${arg_SCHEMAS} ${ecsd_SCHEMA_DIR}/ecsd.fbs)
        add_custom_command(OUTPUT ${folder}/ecsd_generated.h DEPENDS ${schemas}
            COMMAND flatc --cpp ${arg_FLATC} -I ${ecsd_SCHEMA_DIR} -o ${folder} ${schemas})
        target_sources(${name} PRIVATE ${folder}/ecsd_generated.h)
        target_include_directories(${name} PRIVATE ${folder})
        target_compile_definitions(${name} PRIVATE FLATBUFFERS_USE_STD_SPAN)
    endif()
endfunction()

program(probe SOURCES probe.cpp)

file(GLOB driver CONFIGURE_DEPENDS ${checkout}/tests/conformance/drivers/cpp/*.cpp)
program(driver SOURCES ${driver} SCHEMAS ${checkout}/tests/conformance/suite.fbs)

if(WIN32)
    set(tests commands_test batch_test large_values_test support/game_world)
    list(TRANSFORM tests REPLACE ".+" ${checkout}/tests/client/cpp/\\0.cpp)
    program(client_tests SOURCES ../windows/test_runner.cpp ${tests}
        SCHEMAS ${checkout}/samples/game.fbs ${checkout}/samples/trails.fbs
        FLATC --gen-mutable --gen-compare --gen-name-strings --reflect-names)
    target_include_directories(client_tests BEFORE PRIVATE ../windows)
    target_compile_options(driver PRIVATE -Wa,-mbig-obj)
    target_compile_options(client_tests PRIVATE -Wa,-mbig-obj)
else()
    add_library(stand_ins OBJECT ../macos/stand_ins.cpp)
    target_link_options(stand_ins INTERFACE LINKER:--wrap=setsockopt)
    target_link_libraries(probe PRIVATE stand_ins)
    target_link_libraries(driver PRIVATE stand_ins)
endif()
