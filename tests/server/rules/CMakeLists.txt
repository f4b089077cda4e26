ecsd_tests(rules_tests ecsd_fake_disk ecsd_test_model ecsd_schema_file)
target_sources(rules_tests PRIVATE ../journal/test_server.cpp ../migration/migrating_server.cpp)
