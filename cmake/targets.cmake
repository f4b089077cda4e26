# A folder with a CMakeLists.txt is one target. It is made of the source files in that folder, and in
# those subfolders which have no such list of their own.
#
# An include names its folder from the top-level one down, as in "world/storage/table.hpp". A target
# sees only its own top-level folder and those of the targets that it links.

option(ECSD_WERROR "Treat compiler warnings as errors" OFF)

# All generated headers, for tools that read the code without building it.
if(PROJECT_IS_TOP_LEVEL)
    add_custom_target(generated)
endif()

# ecsd_effort(TARGET cold|test) spares the optimiser in a release, where run time goes elsewhere.
function(ecsd_effort target effort)
    set(level_for_cold -O1)
    set(level_for_test -Og)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level_for_${effort}}>
        # At these levels GCC cannot follow what an optional holds.
        $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-Wno-maybe-uninitialized>)
    set_target_properties(${target} PROPERTIES ECSD_EFFORT ${effort})
endfunction()

function(ecsd_compile_options target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
        -Wno-missing-field-initializers $<$<BOOL:${ECSD_WERROR}>:-Werror>
        # GCC 12 reports overlaps inside std::string's operator+ that cannot happen, and takes a
        # source file for a header when its folder is compiled as one unit.
        "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-subobject-linkage>"
        # Catch2 2 uses __COUNTER__.
        "$<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-warning-option;-Wno-c2y-extensions>"
        # A broken invariant names its file, but not the place where it was built.
        $<$<NOT:$<CONFIG:Debug>>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>)
endfunction()

# ecsd_folder_sources(TARGET [PUBLIC]) shares its includes' root with its users if it is PUBLIC.
function(ecsd_folder_sources target)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        if(folder STREQUAL CMAKE_CURRENT_SOURCE_DIR OR NOT EXISTS ${folder}/CMakeLists.txt)
            target_sources(${target} PRIVATE ${source})
        endif()
    endforeach()
    file(RELATIVE_PATH root ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    string(REGEX REPLACE "/.*" "" root ${root})
    target_include_directories(${target} PRIVATE ${ARGN} ${PROJECT_SOURCE_DIR}/${root})
    ecsd_compile_options(${target})
    set_property(GLOBAL APPEND PROPERTY ECSD_FOLDER_TARGETS ${target})
endfunction()

# ecsd_public_headers(TARGET PUBLIC|INTERFACE) offers the current folder's include/.
function(ecsd_public_headers target scope)
    target_include_directories(${target} ${scope}
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# ecsd_library(TARGET [PUBLIC dependency...] [PRIVATE dependency...])
function(ecsd_library target)
    add_library(${target} STATIC)
    ecsd_folder_sources(${target} PUBLIC)
    target_link_libraries(${target} ${ARGN})
endfunction()

# ecsd_program(TARGET dependency...)
function(ecsd_program target)
    add_executable(${target})
    ecsd_folder_sources(${target})
    target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# ecsd_flatc(TARGET SCHEMAS file... [OPTIONS flag...]) makes a header-only target of generated
# C++. Generated code must match the installed FlatBuffers, so it is never committed.
function(ecsd_flatc target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SCHEMAS;OPTIONS")
    set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target})
    foreach(schema IN LISTS arg_SCHEMAS)
        cmake_path(GET schema STEM stem)
        list(APPEND headers ${directory}/${stem}_generated.h)
    endforeach()
    add_custom_command(
        OUTPUT ${headers}
        COMMAND ${ECSD_FLATC} --cpp ${arg_OPTIONS} -I ${PROJECT_SOURCE_DIR}/schema
                -o ${directory} ${arg_SCHEMAS}
        DEPENDS ${arg_SCHEMAS}
        VERBATIM)
    add_library(${target} INTERFACE ${headers})
    target_include_directories(${target} SYSTEM INTERFACE ${directory})
    target_link_libraries(${target} INTERFACE ecsd_flatbuffers)
    # Otherwise FlatBuffers 2.0 picks its span type by what each file happened to include first, and
    # a call that is not inlined may reach a copy that was compiled for the other type.
    target_compile_definitions(${target} INTERFACE FLATBUFFERS_USE_STD_SPAN)
    if(PROJECT_IS_TOP_LEVEL)
        add_dependencies(generated ${target})
    endif()
endfunction()
