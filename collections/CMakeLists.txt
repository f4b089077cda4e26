add_library(ecsd_collections INTERFACE)
add_library(ecsd::collections ALIAS ecsd_collections)
target_include_directories(ecsd_collections INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_features(ecsd_collections INTERFACE cxx_std_20)
