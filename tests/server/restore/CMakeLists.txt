ecsd_tests(restore_tests ecsd_fake_disk ecsd_test_model ecsd_schema_file ecsd_replay)
target_sources(restore_tests PRIVATE
    ../journal/test_server.cpp ../migration/migrating_server.cpp ../rules/realm.cpp)
