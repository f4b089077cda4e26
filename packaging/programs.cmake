set(data_directory ${CMAKE_INSTALL_DATADIR}/ecsd)

install(TARGETS ecsd ecsctl COMPONENT runtime)
install(FILES ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs ${PROJECT_SOURCE_DIR}/schema/protocol.fbs
    DESTINATION ${data_directory} COMPONENT runtime)

set(completion ${PROJECT_SOURCE_DIR}/client/cli/completion)
install(FILES ${completion}/ecsctl.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ecsctl COMPONENT runtime)
# Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only when installing.
install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES "/usr$" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()]] COMPONENT runtime)
install(FILES ${completion}/_ecsctl DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}
    COMPONENT runtime)

# systemd looks in lib/ on every architecture.
install(FILES ecsd.service DESTINATION lib/systemd/system COMPONENT runtime)
install(FILES ecsd.sysusers DESTINATION lib/sysusers.d RENAME ecsd.conf COMPONENT runtime)
install(FILES ecsd.default DESTINATION /etc/default RENAME ecsd
    COMPONENT configuration EXCLUDE_FROM_ALL)

install(TARGETS ecsd_example_trails COMPONENT examples EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/samples DESTINATION ${data_directory}
    COMPONENT examples EXCLUDE_FROM_ALL)
