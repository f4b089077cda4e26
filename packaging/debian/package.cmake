# `cpack` makes two Debian packages: ecsd, and libecsd-dev.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The ecsd project" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "storage daemon for entity-component worlds")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_COMPONENTS_ALL runtime configuration development)
set(CPACK_COMPONENT_RUNTIME_GROUP service)
set(CPACK_COMPONENT_CONFIGURATION_GROUP service)

set(CPACK_DEBIAN_SERVICE_PACKAGE_NAME ecsd)
set(CPACK_DEBIAN_SERVICE_PACKAGE_SECTION database)
set(CPACK_DEBIAN_SERVICE_PACKAGE_SHLIBDEPS ON)
# ecsd loads libcurl only for --etcd, so dpkg-shlibdeps does not see it.
string(JOIN ", " CPACK_DEBIAN_SERVICE_PACKAGE_DEPENDS "libcurl4 (>= 7.68)"
    "init-system-helpers (>= 1.63)" "systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_SERVICE_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_SERVICE_DESCRIPTION "The ecsd daemon, its systemd service, and the ecsctl client.")
foreach(file conffiles postinst prerm postrm)
    list(APPEND CPACK_DEBIAN_SERVICE_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/${file})
endforeach()

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libecsd-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libssl-dev (>= 3)")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS "ecsd, flatbuffers-compiler, libflatbuffers-dev")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
    "The C++ client library, the header-only containers, and their CMake package.")

include(CPack)
