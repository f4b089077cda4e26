# include/ holds the public headers. The others are private, so this is not an ecsd_library, which
# would put them on its dependants' include path.

add_subdirectory(system)

add_library(ecsd_client STATIC EXCLUDE_FROM_ALL)
ecsd_folder_sources(ecsd_client)
ecsd_public_headers(ecsd_client PUBLIC)
target_link_libraries(ecsd_client PUBLIC ecsd_schema_headers
    PRIVATE ecsd_canonical ecsd_client_system ecsd_history OpenSSL::SSL Threads::Threads)

add_subdirectory(isolated)

# One program cannot hold both builds, and most of ours need the libraries in schema/.
if(PROJECT_IS_TOP_LEVEL)
    add_library(ecsd::client ALIAS ecsd_client)
else()
    add_library(ecsd::client ALIAS ecsd_isolated_client)
endif()
