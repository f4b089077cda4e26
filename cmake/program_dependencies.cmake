# What ecsd and ecsctl need beyond the client library.

find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(wslay CONFIG REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
pkg_check_modules(curl REQUIRED libcurl>=7.68)

# Its headers alone: a member of a cluster loads the library when it starts.
add_library(ecsd_curl_headers INTERFACE)
target_include_directories(ecsd_curl_headers SYSTEM INTERFACE ${curl_INCLUDE_DIRS})
target_link_libraries(ecsd_curl_headers INTERFACE ${CMAKE_DL_LIBS})

find_path(ECSD_HTTP_PARSER_INCLUDE_DIR http_parser.h REQUIRED)
find_library(ECSD_HTTP_PARSER_LIBRARY http_parser REQUIRED)
add_library(ecsd_http_parser INTERFACE)
target_include_directories(ecsd_http_parser SYSTEM INTERFACE ${ECSD_HTTP_PARSER_INCLUDE_DIR})
target_link_libraries(ecsd_http_parser INTERFACE ${ECSD_HTTP_PARSER_LIBRARY})

find_path(ECSD_LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(ECSD_LIBCSV_LIBRARY csv REQUIRED)
add_library(ecsd_libcsv INTERFACE)
target_include_directories(ecsd_libcsv SYSTEM INTERFACE ${ECSD_LIBCSV_INCLUDE_DIR})
target_link_libraries(ecsd_libcsv INTERFACE ${ECSD_LIBCSV_LIBRARY})

find_path(ECSD_ASIO_INCLUDE_DIR asio.hpp REQUIRED)
add_library(ecsd_asio INTERFACE)
target_include_directories(ecsd_asio SYSTEM INTERFACE ${ECSD_ASIO_INCLUDE_DIR})
target_compile_definitions(ecsd_asio INTERFACE ASIO_STANDALONE ASIO_NO_DEPRECATED)
target_link_libraries(ecsd_asio INTERFACE Threads::Threads OpenSSL::SSL)
