ecsd_library(ecsd_etcd PUBLIC ecsd_wire
    PRIVATE ecsd_curl_headers nlohmann_json::nlohmann_json OpenSSL::SSL Threads::Threads)
ecsd_effort(ecsd_etcd cold)
