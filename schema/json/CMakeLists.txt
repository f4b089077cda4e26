ecsd_library(ecsd_json PUBLIC ecsd_schema PRIVATE nlohmann_json::nlohmann_json)
