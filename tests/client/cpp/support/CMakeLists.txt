ecsd_library(ecsd_client_test_support PUBLIC ecsd::client ecsd_schema ecsd_test_daemon
    ecsd_test_support Threads::Threads)
