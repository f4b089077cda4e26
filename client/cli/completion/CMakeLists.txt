# `ecsctl completion` prints the same files that the packages install.
file(READ ecsctl.bash bash_script)
file(READ _ecsctl zsh_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ecsctl.bash _ecsctl)
configure_file(completion_scripts.hpp.in completion_scripts.hpp @ONLY)

add_library(ecsd_completion_scripts INTERFACE)
target_include_directories(ecsd_completion_scripts SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
