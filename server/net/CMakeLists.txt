ecsd_library(ecsd_net PUBLIC ecsd_watch ecsd_listening ecsd_log PRIVATE ecsd_asio ecsd_peer)
