ecsd_library(ecsd_json PUBLIC ecsd_spelling ecsd_values PRIVATE nlohmann_json::nlohmann_json)
