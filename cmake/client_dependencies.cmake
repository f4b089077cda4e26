# What the client library is built from. Every library comes from the system; the build downloads nothing.

if(MSVC)
    message(FATAL_ERROR "ecsd's client builds with GCC or clang, and not with MSVC. On Windows use "
        "MinGW-w64, or turn ECSD_CLIENT off to have only the collections.")
endif()

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(fmt REQUIRED)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND fmt_VERSION VERSION_LESS 10)
    # Recent releases of clang refuse its compile-time check of format strings.
    set_property(TARGET fmt::fmt fmt::fmt-header-only
        APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS FMT_CONSTEVAL=)
endif()

# The package's name changed case between releases.
find_package(FlatBuffers REQUIRED NAMES FlatBuffers Flatbuffers flatbuffers)
find_program(ECSD_FLATC flatc REQUIRED)
if(TARGET flatbuffers::flatbuffers)
    add_library(ecsd_flatbuffers ALIAS flatbuffers::flatbuffers)
else()
    add_library(ecsd_flatbuffers ALIAS flatbuffers::flatbuffers_shared)
endif()

find_path(ECSD_UTFCPP_INCLUDE_DIR utf8/checked.h PATH_SUFFIXES utf8cpp REQUIRED)
add_library(ecsd_utfcpp INTERFACE)
target_include_directories(ecsd_utfcpp SYSTEM INTERFACE ${ECSD_UTFCPP_INCLUDE_DIR})
