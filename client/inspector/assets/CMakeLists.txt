# The program carries the page, so that nothing else needs to be installed.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH inspector)
file(GLOB_RECURSE files CONFIGURE_DEPENDS
    ${inspector}/web/*.html ${inspector}/web/*.css ${inspector}/web/*.js ${inspector}/web/*.svg)
set(table ${CMAKE_CURRENT_BINARY_DIR}/assets.inc)
add_custom_command(
    OUTPUT ${table}
    COMMAND ${CMAKE_COMMAND} -DROOT=${inspector}/web "-DFILES=${files}" -DOUTPUT=${table}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${files} embed.cmake
    VERBATIM)
add_custom_target(ecsd_inspector_web DEPENDS ${table})
add_dependencies(generated ecsd_inspector_web)

ecsd_library(ecsd_inspector_assets)
add_dependencies(ecsd_inspector_assets ecsd_inspector_web)
target_include_directories(ecsd_inspector_assets PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
