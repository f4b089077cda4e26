ecsd_library(ecsd_net PUBLIC ecsd_watch ecsd_cluster ecsd_listening ecsd_log ecsd_tokens
    ecsd_http_parser PRIVATE ecsd_asio ecsd_peer wslay)
