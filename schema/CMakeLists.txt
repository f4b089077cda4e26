# include/ holds the public headers. The headers in this folder are for ecsd's own programs.

add_library(ecsd_schema_headers INTERFACE)
ecsd_public_headers(ecsd_schema_headers INTERFACE)
target_link_libraries(ecsd_schema_headers INTERFACE ecsd_collections)

ecsd_flatc(ecsd_wire SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/protocol.fbs OPTIONS --scoped-enums)

ecsd_library(ecsd_schema PUBLIC ecsd_schema_headers "$<BUILD_INTERFACE:ecsd_wire;fmt::fmt>"
    PRIVATE $<BUILD_INTERFACE:ecsd_utfcpp> OpenSSL::Crypto)
target_compile_definitions(ecsd_schema PUBLIC ECSD_VERSION="${PROJECT_VERSION}")
ecsd_embeddable(ecsd_schema)

# Only for Linux, and no part of the client library.
if(ECSD_PROGRAMS)
    add_subdirectory(peer)
endif()
