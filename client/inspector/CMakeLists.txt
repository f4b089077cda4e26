add_subdirectory(assets)
add_subdirectory(past)

ecsd_library(ecsd_inspector PUBLIC ecsd_client ecsd_http
    PRIVATE ecsd_expressions ecsd_inspector_assets ecsd_inspector_past ecsd_notation)
ecsd_effort(ecsd_inspector cold)
