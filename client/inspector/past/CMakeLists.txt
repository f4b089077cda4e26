ecsd_library(ecsd_inspector_past PUBLIC ecsd_client ecsd_http
    PRIVATE ecsd_history_printing ecsd_notation)
ecsd_effort(ecsd_inspector_past cold)
