# Most units spend seconds on the same headers of other libraries, so these are compiled once for
# each level of `ecsd_effort`. That pays with clang, and hardly with GCC. Include this after all
# targets have been made.

set(common_headers
    <algorithm> <array> <charconv> <chrono> <cmath> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <memory_resource> <optional> <ranges> <set> <span> <string> <thread> <variant>
    <vector> <fmt/format.h> <protocol_generated.h> <ecsd/component.hpp> <ecsd/result.hpp>)

function(ecsd_precompile target)
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/${target}.cpp)
    ecsd_compile_options(${target})
    target_link_libraries(${target} PRIVATE ecsd_schema_headers ecsd_protocol fmt::fmt)
    target_precompile_headers(${target} PRIVATE ${common_headers} ${ARGN})
endfunction()

# Whether any of these libraries gives its user the headers of ecsd_wire.
function(ecsd_offers_schema result)
    set(${result} OFF PARENT_SCOPE)
    foreach(library IN LISTS ARGN)
        if(library MATCHES "^ecsd_" AND TARGET ${library})
            get_target_property(inherited ${library} INTERFACE_LINK_LIBRARIES)
            ecsd_offers_schema(offered ${inherited})
            if(offered OR library STREQUAL "ecsd_wire")
                set(${result} ON PARENT_SCOPE)
                return()
            endif()
        endif()
    endforeach()
endfunction()

ecsd_precompile(ecsd_precompiled_full)
ecsd_precompile(ecsd_precompiled_cold)
ecsd_effort(ecsd_precompiled_cold cold)
if(ECSD_TESTS)
    ecsd_precompile(ecsd_precompiled_test <random> ${PROJECT_SOURCE_DIR}/tests/support/catch.hpp)
    ecsd_effort(ecsd_precompiled_test test)
    target_link_libraries(ecsd_precompiled_test PRIVATE Catch2::Catch2)
endif()

# Only targets that could include those headers get them, so the layers stay apart.
get_property(targets GLOBAL PROPERTY ECSD_FOLDER_TARGETS)
foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    get_target_property(effort ${target} ECSD_EFFORT)
    if(NOT effort)
        set(effort full)
    endif()
    ecsd_offers_schema(offered ${libraries})
    if(offered)
        target_precompile_headers(${target} REUSE_FROM ecsd_precompiled_${effort})
    endif()
endforeach()
