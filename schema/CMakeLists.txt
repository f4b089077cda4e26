# include/ holds the public headers. Those in the other folders are for ecsd's own programs.

add_library(ecsd_schema_headers INTERFACE)
ecsd_public_headers(ecsd_schema_headers INTERFACE)
target_link_libraries(ecsd_schema_headers INTERFACE ecsd_collections)

ecsd_flatc(ecsd_protocol SCHEMAS ${CMAKE_CURRENT_SOURCE_DIR}/protocol.fbs OPTIONS --scoped-enums)

# The folders that the client uses, and so the only ones that must build on Windows and macOS. A game
# that fetches the source needs only their build in client/cpp/isolated.
set(ecsd_client_schema base wire types canonical history)
set(ecsd_client_schema ${ecsd_client_schema} PARENT_SCOPE)
foreach(folder IN LISTS ecsd_client_schema)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()

# The same variable as find_package(ecsd) gives.
if(NOT PROJECT_IS_TOP_LEVEL)
    set(ecsd_SCHEMA_DIR ${CMAKE_CURRENT_SOURCE_DIR} CACHE INTERNAL "The folder of ecsd.fbs")
endif()
