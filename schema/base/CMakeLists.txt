# Text, errors, times and limits: what every other part may use.
ecsd_library(ecsd_base PUBLIC ecsd_schema_headers PRIVATE ecsd_utfcpp)
# The client alone needs only fmt's headers, which may then be those of another system.
if(ECSD_PROGRAMS)
    target_link_libraries(ecsd_base PUBLIC fmt::fmt)
else()
    target_link_libraries(ecsd_base PUBLIC fmt::fmt-header-only)
endif()
target_compile_definitions(ecsd_base PUBLIC ECSD_VERSION="${PROJECT_VERSION}")
