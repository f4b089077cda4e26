ecsd_tests(cluster_tests ecsd_net ecsd_replay ecsd_fake_disk ecsd_fake_etcd ecsd_test_watch_model)
target_sources(cluster_tests PRIVATE ../journal/test_server.cpp ../replication/sites.cpp)
target_compile_definitions(cluster_tests PRIVATE ECSD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
