include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ecsd)
set(schema_directory ${CMAKE_INSTALL_DATADIR}/ecsd/schema)

# Each part has an export file of its own, so that a user of one needs nothing for the other.
function(ecsd_install_part part)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TARGETS;FOLDERS")
    foreach(folder IN LISTS arg_FOLDERS)
        install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/include/ TYPE INCLUDE
            COMPONENT development FILES_MATCHING PATTERN *.hpp)
    endforeach()
    install(TARGETS ${arg_TARGETS} EXPORT ecsd-${part} COMPONENT development)
    install(EXPORT ecsd-${part} NAMESPACE ecsd:: DESTINATION ${package_directory}
        COMPONENT development)
    list(GET arg_TARGETS 0 public_target)
    set_target_properties(${public_target} PROPERTIES EXPORT_NAME ${part})
endfunction()

ecsd_install_part(collections TARGETS ecsd_collections FOLDERS collections)
if(ECSD_CLIENT)
    ecsd_install_part(client
        TARGETS ecsd_isolated_client ecsd_isolated_schema ecsd_schema_headers
        FOLDERS client/cpp schema)
    set_target_properties(ecsd_isolated_schema PROPERTIES EXPORT_NAME detail_schema)
    set_target_properties(ecsd_schema_headers PROPERTIES EXPORT_NAME detail_schema_headers)
    # The runtime has copies too. Either package may be installed alone, and two cannot share a file.
    install(FILES ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs ${PROJECT_SOURCE_DIR}/schema/protocol.fbs
        DESTINATION ${schema_directory} COMPONENT development)
endif()

configure_package_config_file(ecsd-config.cmake.in ecsd-config.cmake
    INSTALL_DESTINATION ${package_directory} PATH_VARS schema_directory)
write_basic_package_version_file(ecsd-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
    ${CMAKE_CURRENT_BINARY_DIR}/ecsd-config.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/ecsd-config-version.cmake
    DESTINATION ${package_directory} COMPONENT development)
