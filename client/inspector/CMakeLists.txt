add_subdirectory(assets)

ecsd_library(ecsd_inspector PUBLIC ecsd_client ecsd_http PRIVATE ecsd_inspector_assets ecsd_values)
ecsd_effort(ecsd_inspector cold)
