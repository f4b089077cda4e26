ecsd_library(ecsd_net PUBLIC ecsd_commands ecsd_log PRIVATE ecsd_asio)
