ecsd_library(ecsd_http PUBLIC ecsd_schema PRIVATE ecsd_httplib Threads::Threads)
ecsd_effort(ecsd_http cold)
