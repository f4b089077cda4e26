ecsd_library(ecsd_client_test_support PUBLIC ecsd_client ecsd_history_encoding ecsd_test_daemon
    ecsd_test_support Threads::Threads PRIVATE ecsd_schema_file)
target_compile_definitions(ecsd_client_test_support PRIVATE ECSD_PROJECT="${PROJECT_SOURCE_DIR}")
ecsd_effort(ecsd_client_test_support cold)
