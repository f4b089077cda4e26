# What `cmake --install` installs, by component:
#   runtime        ecsd, ecsctl, ecsd.fbs, protocol.fbs, shell completion and the systemd service
#   development    public headers, static libraries and the CMake package
#   examples       the trails example and the samples; only with --component
#   configuration  /etc/default/ecsd, which lies outside the prefix; only with --component

include(development.cmake)
if(ECSD_PROGRAMS)
    include(programs.cmake)
    include(debian/package.cmake)
endif()
