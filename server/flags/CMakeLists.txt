ecsd_library(ecsd_flags PUBLIC ecsd_debugger ecsd_etcd ecsd_journal ecsd_net ecsd_output
    PRIVATE CLI11::CLI11)
ecsd_effort(ecsd_flags cold)
