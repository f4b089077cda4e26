# Text, errors, times and limits: what every other part may use.
ecsd_library(ecsd_base PUBLIC ecsd_schema_headers fmt::fmt PRIVATE ecsd_utfcpp)
target_compile_definitions(ecsd_base PUBLIC ECSD_VERSION="${PROJECT_VERSION}")
