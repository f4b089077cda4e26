ecsd_library(ecsd_log PUBLIC ecsd_collections PRIVATE spdlog::spdlog fmt::fmt)
