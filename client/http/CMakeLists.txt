ecsd_library(ecsd_http PUBLIC ecsd_client ecsd_tokens
    PRIVATE ecsd_asio ecsd_listening ecsd_peer PkgConfig::microhttpd)
ecsd_effort(ecsd_http cold)
