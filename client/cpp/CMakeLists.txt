# include/ holds the public headers. Those in this folder are private, so this is not an
# ecsd_library, which would put them on its dependants' include path.

add_library(ecsd_client STATIC)
add_library(ecsd::client ALIAS ecsd_client)
ecsd_folder_sources(ecsd_client)
ecsd_embeddable(ecsd_client)
ecsd_public_headers(ecsd_client PUBLIC)
target_compile_features(ecsd_client PUBLIC cxx_std_20)
target_link_libraries(ecsd_client PUBLIC ecsd_schema_headers
    PRIVATE ecsd_schema $<BUILD_INTERFACE:ecsd_asio> OpenSSL::SSL Threads::Threads)
