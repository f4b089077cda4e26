ecsd_tests(replication_tests ecsd_net ecsd_replay ecsd_fake_disk ecsd_test_watch_model)
target_sources(replication_tests PRIVATE ../journal/test_server.cpp)
target_compile_definitions(replication_tests PRIVATE ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
