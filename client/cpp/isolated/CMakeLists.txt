# The client as games get it, installed or through FetchContent: a second build of the same sources.
#
# A linker keeps one copy of each inline function, so a game's own FlatBuffers, fmt or utfcpp would be
# mixed with ours, as would code that it generates from protocol.fbs. Here macros rename those
# namespaces. The programs cannot use this build, because they pass FlatBuffers' types between
# schema/ and a compiled FlatBuffers library.

# ecsd_isolate(PART FROM target... LINK library...)
function(ecsd_isolate part)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FROM;LINK")
    set(target ecsd_isolated_${part})
    add_library(${target} STATIC)
    foreach(original IN LISTS arg_FROM)
        get_target_property(sources ${original} SOURCES)
        target_sources(${target} PRIVATE ${sources})
    endforeach()
    ecsd_compile_options(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ecsd_${part}
        # It goes into plug-ins too.
        POSITION_INDEPENDENT_CODE ON
        # Editors and linters see these sources in the first build.
        EXPORT_COMPILE_COMMANDS OFF
        EXCLUDE_FROM_ALL $<BOOL:${CMAKE_SKIP_INSTALL_RULES}>)
    target_compile_options(${target} PRIVATE
        $<$<NOT:$<PLATFORM_ID:Windows,Darwin>>:-fno-semantic-interposition>
        # Each inline function is a section there, and an ordinary object file has room for few.
        $<$<PLATFORM_ID:Windows>:-Wa,-mbig-obj>)
    target_compile_definitions(${target} PRIVATE
        flatbuffers=ecsd_flatbuffers fmt=ecsd_fmt utf8=ecsd_utf8 wire=isolated_wire
        ECSD_VERSION="${PROJECT_VERSION}")
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/schema ${PROJECT_SOURCE_DIR}/client)
    # Only their headers: linking them would put our releases on the game's link line.
    foreach(library ecsd_client_system ecsd_protocol fmt::fmt-header-only ecsd_utfcpp)
        target_include_directories(${target} SYSTEM PRIVATE
            $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
        target_compile_definitions(${target} PRIVATE
            $<TARGET_PROPERTY:${library},INTERFACE_COMPILE_DEFINITIONS>)
    endforeach()
    add_dependencies(${target} ecsd_protocol)
    target_link_libraries(${target} PUBLIC ecsd_schema_headers PRIVATE ${arg_LINK})
endfunction()

list(TRANSFORM ecsd_client_schema PREPEND ecsd_ OUTPUT_VARIABLE schema_targets)
ecsd_isolate(schema FROM ${schema_targets} LINK OpenSSL::SSL)
ecsd_isolate(client FROM ecsd_client ecsd_client_system
    LINK ecsd_isolated_schema OpenSSL::SSL Threads::Threads ${ecsd_system_libraries})
target_include_directories(ecsd_isolated_client PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/cpp/include>)
target_compile_features(ecsd_isolated_client PUBLIC cxx_std_20)
