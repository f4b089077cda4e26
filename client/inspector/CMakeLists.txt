add_subdirectory(assets)

ecsd_library(ecsd_inspector PUBLIC ecsd_client ecsd_http
    PRIVATE ecsd_expressions ecsd_inspector_assets ecsd_notation)
ecsd_effort(ecsd_inspector cold)
