ecsd_tests(migration_tests ecsd_fake_disk ecsd_test_model ecsd_schema_file)
target_sources(migration_tests PRIVATE ../journal/test_server.cpp)
