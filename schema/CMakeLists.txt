# include/ holds the public headers. The headers in this folder are for ecsd's own programs.

add_library(ecsd_schema_headers INTERFACE)
target_include_directories(ecsd_schema_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(ecsd_schema_headers INTERFACE ecsd_collections)

ecsd_flatc(ecsd_wire SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/protocol.fbs OPTIONS --scoped-enums)

ecsd_library(ecsd_schema PUBLIC ecsd_schema_headers ecsd_wire fmt::fmt
    PRIVATE ecsd_utfcpp OpenSSL::Crypto)
target_compile_definitions(ecsd_schema PUBLIC ECSD_VERSION="${PROJECT_VERSION}")

add_subdirectory(json)
