ecsd_library(ecsd_bench_report PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
