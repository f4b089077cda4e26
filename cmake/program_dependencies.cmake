# What ecsd and ecsctl need beyond the client library.

find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
add_library(ecsd_httplib INTERFACE)
target_link_libraries(ecsd_httplib INTERFACE PkgConfig::httplib)
