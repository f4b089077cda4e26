# The program carries ecsd.fbs, so that schemas can include it wherever ecsctl is installed.
set(builtin_schema ${PROJECT_SOURCE_DIR}/schema/ecsd.fbs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${builtin_schema})
file(READ ${builtin_schema} builtin_schema_text)
file(CONFIGURE OUTPUT builtin_schema.inc CONTENT "R\"fbs(@builtin_schema_text@)fbs\"\n" @ONLY)

ecsd_library(ecsd_schema_file PUBLIC ecsd_json ecsd_migration)
target_include_directories(ecsd_schema_file PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
ecsd_effort(ecsd_schema_file cold)
