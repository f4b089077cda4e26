# include/ holds the public headers. The headers in this folder are for ecsd's own programs.

add_library(ecsd_schema_headers INTERFACE)
ecsd_public_headers(ecsd_schema_headers INTERFACE)
target_link_libraries(ecsd_schema_headers INTERFACE ecsd_collections)

ecsd_flatc(ecsd_wire SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/protocol.fbs OPTIONS --scoped-enums)

ecsd_library(ecsd_schema PUBLIC ecsd_schema_headers ecsd_wire fmt::fmt
    PRIVATE ecsd_utfcpp OpenSSL::Crypto)
target_compile_definitions(ecsd_schema PUBLIC ECSD_VERSION="${PROJECT_VERSION}")
# A game that fetches the source needs only the build in client/cpp/isolated.
set_target_properties(ecsd_schema PROPERTIES EXCLUDE_FROM_ALL ON)

# The same variable as find_package(ecsd) gives.
if(NOT PROJECT_IS_TOP_LEVEL)
    set(ecsd_SCHEMA_DIR ${CMAKE_CURRENT_SOURCE_DIR} CACHE INTERNAL "The folder of ecsd.fbs")
endif()

# Only for Linux, and no part of the client library.
if(ECSD_PROGRAMS)
    add_subdirectory(peer)
endif()
